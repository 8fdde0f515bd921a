# Boots the image under plain QEMU in every way that a real machine might start it.

HARNESS_SOURCES := $(wildcard tests/firmware/harness/*.c) boot/entry.c boot/firmware.c boot/memory.c boot/volume.c lib/text.c
FIRMWARE_TESTS := $(addprefix test-firmware-,start output hand_back build)

$(call application,tests/firmware/harness, \
       $(call image_objects,$(HARNESS_SOURCES)) $(BUILD)/image/tests/firmware/harness/five_levels.o)

$(call application,tests/firmware/faulty,$(IMAGE_OBJECTS) $(BUILD)/image/tests/firmware/faulty.o,--wrap=machine_smi_count)

.PHONY: test-firmware $(FIRMWARE_TESTS)
test-firmware: $(FIRMWARE_TESTS)
test-firmware-hand_back: $(BUILD)/tests/firmware/faulty.efi

$(FIRMWARE_TESTS): test-firmware-%: $(BUILD)/lbrlab.efi $(BUILD)/tests/firmware/harness.efi $(BUILD)/media-options \
                                    $(BUILD)/lbrlab $(BUILD)/lbrlab-qemu $(BUILD)/bench-inspect
	$(Q)tests/firmware/test_$*.sh
