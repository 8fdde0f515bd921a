# Sampling on the virtual LBR, and the export as perf and llvm-profgen read it.

SAMPLE_TESTS := $(addprefix test-sample-,records endings export)
SAMPLE_PROGRAMS := $(patsubst tests/sample/programs/%,$(BUILD)/tests/sample/%.elf, \
                              $(basename $(wildcard tests/sample/programs/*)))
SAMPLE_TOOLS := $(addprefix $(BUILD)/,lbrlab.efi lbrlab-qemu lbrlab tests/sample/relog)

$(BUILD)/tests/sample/%.elf: tests/sample/programs/%.c $(BENCH_BUILDER)
	$(call build_benchmark)

$(BUILD)/tests/sample/%.elf: tests/sample/programs/%.asm $(BENCH_BUILDER)
	$(call build_benchmark)

$(call program,tests/sample/relog, \
       $(call host_objects,tests/sample/relog.c tools/lbrlab/common/memory.c $(call sources_in,lib)))

.PHONY: test-sample $(SAMPLE_TESTS) bench-sample
test-sample: $(SAMPLE_TESTS)

$(SAMPLE_TESTS): test-sample-%: $(SAMPLE_TOOLS) $(SAMPLE_PROGRAMS) $(BUILD)/sanitized/lbrlab $(BUILD)/bench-inspect
	$(Q)tests/sample/$*.sh

bench-sample: $(SAMPLE_TOOLS)
	$(Q)tests/sample/costs.sh $(BUILD)
