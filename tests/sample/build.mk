# Sampling, tracing and counting on the virtual LBR, and the export as perf and llvm-profgen read it.

SAMPLE_PROGRAMS := $(patsubst tests/sample/programs/%,tests/sample/%.elf,$(basename $(wildcard tests/sample/programs/*)))
SAMPLE_TOOLS := lbrlab.efi lbrlab-qemu lbrlab tests/sample/relog

$(BUILD)/tests/sample/%.elf: tests/sample/programs/%.c $(BENCH_BUILDER)
	$(call build_benchmark)

$(BUILD)/tests/sample/%.elf: tests/sample/programs/%.asm $(BENCH_BUILDER)
	$(call build_benchmark)

$(call program,tests/sample/relog, \
       $(call host_objects,tests/sample/relog.c tools/lbrlab/common/memory.c $(call sources_in,lib)))

$(call script_tests,sample,$(SAMPLE_TOOLS) $(SAMPLE_PROGRAMS) sanitized/lbrlab bench-inspect media-options)

.PHONY: bench-sample
bench-sample: $(SAMPLE_TOOLS:%=$(BUILD)/%)
	$(Q)tests/bench/sample.sh
