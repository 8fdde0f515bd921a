# make linux-run.

LINUX_RUN_BUILD := $(BUILD)/linux-run

$(call program,linux-run/init,$(call host_objects,$(wildcard tools/linux-run/*.c)),-static)

# Debian's cloud kernel cannot share files by 9p, so this is its ordinary one. Its modules may come apart.
unpack_part = tools/run/fetch-kernel.sh '' amd64 $1 >$(NEW).deb && tools/run/unpack-kernel.sh $(NEW).deb $(NEW) && rm $(NEW).deb
$(LINUX_RUN_BUILD)/debian: | $(BUILD_MARK)
	$(call produce,$(call unpack_part,binary) && { find $(NEW) -name '9p.ko*' | grep -q . || { $(call unpack_part,modules); }; })

LINUX_RUN_NEEDS := $(BUILD)/lbrlab $(BUILD)/lbrlab-qemu $(LINUX_RUN_BUILD)/init

.PHONY: linux-run
linux-run: export LINUX_RUN_CPU := $(CPU)
linux-run: export LINUX_RUN_TIMEOUT := $(TIMEOUT)
linux-run: export LINUX_RUN_KERNEL = $(KERNEL)
linux-run: export LINUX_RUN_COMMAND := $(RUN)
linux-run: export LINUX_RUN_FOLDER := $(value START_FOLDER)
linux-run: $(LINUX_RUN_NEEDS) $(if $(KERNEL),,$(LINUX_RUN_BUILD)/debian)
	$(Q)tools/run/linux-run.sh $(BUILD)
