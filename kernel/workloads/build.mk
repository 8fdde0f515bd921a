# Benchmarks: the user's own, and those that are built into the image.

# The first is the default.
BUILTIN_BENCHES := biased random jump-table virtual recursion sort return-stack mispredict
BUILTIN_BENCH_FILES := $(BUILTIN_BENCHES:%=$(BUILD)/bench/%.elf)
BENCH_BUILDER := tools/run/bench-elf.sh kernel/workloads/runtime/runtime.c $(TOOLCHAIN_SETTING)

# $(call build_benchmark,FLAGS) builds one of our own, whatever the user has set for theirs.
build_benchmark = $(Q)BENCH_INSPECT= BENCH_LIBS= BENCH_CFLAGS='-O2 -g' tools/run/bench-elf.sh $< $@ $1 >/dev/null

IMAGE_ASM_OBJECTS += $(BUILD)/image/kernel/workloads/builtin.o

# The image takes its copy from here, since a user's sort.c may replace bench/sort.elf.
$(BUILTIN_BENCHES:%=$(BUILD)/image/bench/%.elf): $(BUILD)/image/bench/%.elf: kernel/workloads/programs/%.c \
                                                 kernel/workloads/programs/bench.h $(BENCH_BUILDER)
	$(call build_benchmark,-ffile-prefix-map="$$PWD"=.)

$(BUILD)/image/stripped/%.elf: $(BUILD)/image/bench/%.elf
	$(call produce,$(OBJCOPY) --strip-all --remove-section=.comment $< $(NEW))

$(BUILTIN_BENCH_FILES): $(BUILD)/bench/%: $(BUILD)/image/bench/%
	$(call produce,cp $< $(NEW))

$(BUILD)/image/kernel/workloads/builtin.o: kernel/workloads/builtin.asm $(NASM_INPUTS) $(IMAGE_CONSTANTS) \
                                           $(BUILTIN_BENCHES:%=$(BUILD)/image/stripped/%.elf) | $(BUILTIN_BENCH_FILES)
	$(call assemble,$(IMAGE_NASM_FLAGS) -DBUILTIN_BENCHES='$(subst " ","$(COMMA)",$(BUILTIN_BENCHES:%="%"))')

# A benchmark may use the vector registers, which the image's flags forbid. Its prototypes are the user's to give.
$(BUILD)/lint/kernel/workloads/runtime/runtime.c.ok: LINT_FLAGS = $(HOST_FLAGS) -O2 -Wno-missing-prototypes

$(BUILD)/lint/kernel/workloads/programs/%.ok: private IMAGE_FLAGS += -Wno-missing-prototypes

$(call program,bench-inspect,$(call host_objects,tools/run/bench-inspect.c $(call sources_in,lib/elf) lib/text.c))

.PHONY: bench-elf
bench-elf: $(BUILD)/bench-inspect
	$(Q)BENCH_INSPECT=$< tools/run/bench-elf.sh "$$BENCH" $(BUILD)/bench/
