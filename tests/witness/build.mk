# lbrlab-witness, here and under Linux on the virtual LBR; and make linux-run.

$(call script_tests,witness,)
test-witness-cases: $(WITNESS_NEEDS)
test-witness-linux-run: $(LINUX_RUN_NEEDS)

.PHONY: bench-witness
bench-witness: $(WITNESS_NEEDS) $(WITNESS_BUILD)/vmlinuz $(BUILD)/lbrlab.efi
	$(Q)tests/bench/witness.sh
