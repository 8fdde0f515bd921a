# The benchmarks of the suite and of the virtual LBR. The classifier's is in tests/classify/build.mk.

LINT_AS_IMAGE += tests/bench/empty.c

$(call application,tests/bench/empty,$(call image_objects,tests/bench/empty.c))

.PHONY: bench-suite
bench-suite: $(BUILD)/lbrlab.efi $(BUILD)/lbrlab-qemu $(BUILD)/tests/bench/empty.efi
	$(Q)tests/bench/suite.sh

.PHONY: bench-model
bench-model: $(BUILD)/lbrlab-qemu $(BUILD)/tests/qemu/workout.elf
	$(Q)tests/bench/model.sh
