# The build's front door: setup, rebuilding, other toolchains, qemu-run, dist and install.

INSTALL_TESTS := $(addprefix test-install-,tarball toolchains rebuild qemu-run setup manual layers)

.PHONY: test-install $(INSTALL_TESTS)
test-install: $(INSTALL_TESTS)

$(INSTALL_TESTS): test-install-%: $(BUILD)/lbrlab.efi $(BUILD)/lbrlab $(BUILD)/lbrlab-qemu
	$(Q)tests/install/$*.sh
