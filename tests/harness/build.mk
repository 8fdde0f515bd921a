# The tests' own harness.

.PHONY: test-harness
test-harness:
	$(Q)tests/harness/harness.sh
