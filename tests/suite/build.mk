# The shipped image on the virtual LBR: every CPU, fault and quirk.

SUITE_TESTS := $(addprefix test-suite-,cpus faults quirks options)

# The image with the cases of mistakes.asm added, as a user would add their own.
.PHONY: image-with-mistakes
image-with-mistakes:
	$(Q)$(MAKE) -s BUILD=$(BUILD)/tests/suite EXTRA_CASES=tests/suite/mistakes.asm image

.PHONY: test-suite $(SUITE_TESTS)
test-suite: $(SUITE_TESTS)
test-suite-options: image-with-mistakes

$(SUITE_TESTS): test-suite-%: $(BUILD)/lbrlab.efi $(BUILD)/lbrlab $(BUILD)/lbrlab-qemu
	$(Q)tests/suite/$*.sh
