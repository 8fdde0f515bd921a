# make linux-run.

LINUX_RUN_BUILD := $(BUILD)/linux-run

$(call program,linux-run/init,$(call host_objects,tools/linux-run/init.c),-static)

# Debian's cloud kernel cannot share files by 9p, so this is its ordinary one.
$(LINUX_RUN_BUILD)/debian: | $(BUILD_MARK)
	$(call produce,tools/run/fetch-kernel.sh '' amd64 >$(NEW).deb && tools/run/unpack-kernel.sh $(NEW).deb $(NEW) && rm $(NEW).deb)

LINUX_RUN_NEEDS := $(BUILD)/lbrlab $(BUILD)/lbrlab-qemu $(LINUX_RUN_BUILD)/init

.PHONY: linux-run
linux-run: export CPU_NAME := $(CPU)
linux-run: export TIME_LIMIT := $(TIMEOUT)
linux-run: export OWN_KERNEL = $(KERNEL)
linux-run: export COMMAND := $(RUN)
# The folder that the user is in, which make -C has left.
linux-run: export COMMAND_FOLDER := $(or $(value PWD),$(CURDIR))
linux-run: $(LINUX_RUN_NEEDS) $(if $(KERNEL),,$(LINUX_RUN_BUILD)/debian)
	$(Q)tools/run/linux-run.sh $(BUILD)
