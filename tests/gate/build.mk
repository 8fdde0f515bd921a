# lbrlab as a regression gate: --accel kvm, and check's baselines, consoles and tables.

GATE_TESTS := $(addprefix test-gate-,baseline console kvm)

.PHONY: test-gate $(GATE_TESTS)
test-gate: $(GATE_TESTS)

$(GATE_TESTS): test-gate-%: $(BUILD)/lbrlab.efi $(BUILD)/lbrlab $(BUILD)/lbrlab-qemu $(BUILD)/sanitized/lbrlab \
                            $(BUILD)/tests/check/reseal
	$(Q)tests/gate/$*.sh
