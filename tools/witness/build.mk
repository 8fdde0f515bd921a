# lbrlab-witness, and booting it under Linux on the virtual LBR.

WITNESS_BUILD := $(BUILD)/witness
WITNESS_SOURCES := $(filter-out %.constants.c,$(wildcard tools/witness/*.c)) \
                   $(call sources_in,lib/check lib/classify lib/lbr lib/log lib/options kernel/random) \
                   lib/text.c lib/verdict.c arch/identify.c arch/cpu.c kernel/cases/truth.c
WITNESS_ASM_OBJECTS := $(addprefix $(WITNESS_BUILD)/,suite.o run.o)
WITNESS_INCLUDES := $(WITNESS_BUILD)/tools/witness/run.constants.inc $(IMAGE_CONSTANTS) $(NASM_INPUTS)
WITNESS_LINK_FLAGS := -static -Wl,--build-id '-Wl,--defsym=witness_build_note=ADDR(.note.gnu.build-id)'

$(WITNESS_BUILD)/tools/witness/run.constants.inc: tools/witness/run.constants.c $(TOOLCHAIN_SETTING)
	$(call export_constants,$(CC) $(HOST_FLAGS) -O2)

$(WITNESS_ASM_OBJECTS): $(WITNESS_BUILD)/%.o: tools/witness/%.asm $(WITNESS_INCLUDES)
	$(call assemble,-I$(WITNESS_BUILD) $(IMAGE_NASM_FLAGS))

$(WITNESS_BUILD)/suite.o: $(CASE_FILES) $(CASE_LISTS)

$(call program,lbrlab-witness,$(call host_objects,$(WITNESS_SOURCES)) $(WITNESS_ASM_OBJECTS),$$(WITNESS_LINK_FLAGS))

$(WITNESS_BUILD)/initrd.cpio: $(BUILD)/lbrlab-witness
	$(call produce,mkdir $(NEW).root && $(OBJCOPY) --strip-debug $< $(NEW).root/init && \
	    echo init | cpio --quiet --create --format=newc --owner=0:0 --directory=$(NEW).root >$(NEW) && rm -r $(NEW).root)

$(WITNESS_BUILD)/vmlinuz: | $(BUILD_MARK)
	$(call produce,tools/run/fetch-kernel.sh >$(NEW))

WITNESS_NEEDS := $(BUILD)/lbrlab $(BUILD)/lbrlab-qemu $(WITNESS_BUILD)/initrd.cpio

.PHONY: linux-witness
linux-witness: export CPU_NAMES := $(CPU)
linux-witness: export TIME_LIMIT := $(TIMEOUT)
linux-witness: export OWN_KERNEL = $(KERNEL)
linux-witness: $(WITNESS_NEEDS) $(if $(KERNEL),,$(WITNESS_BUILD)/vmlinuz)
	$(Q)tools/run/linux-witness.sh $(BUILD)
