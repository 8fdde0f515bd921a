# The build's front door: setup, qemu-run, dist and install.

.PHONY: test-install test-install-setup test-install-run test-install-tarball
test-install: test-install-tarball test-install-run test-install-setup

test-install-setup:
	$(Q)tests/install/setup.sh

test-install-run: $(BUILD)/lbrlab.efi $(BUILD)/lbrlab $(BUILD)/lbrlab-qemu
	$(Q)tests/install/qemu-run.sh

test-install-tarball: $(BUILD)/lbrlab.efi
	$(Q)tests/install/tarball.sh
