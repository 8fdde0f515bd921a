# Tests of lbrlab-qemu itself, with guests of their own.

QEMU_TEST_GUESTS := $(patsubst %.asm,$(BUILD)/%.efi,$(wildcard tests/qemu/*.asm))

$(BUILD)/tests/qemu/%.efi: tests/qemu/%.asm $(NASM_INPUTS)
	$(call assemble,-f bin)

$(BUILD)/tests/qemu/multiboot.elf: tests/qemu/multiboot/guest.asm $(NASM_INPUTS)
	$(call assemble,-f bin)

$(BUILD)/tests/qemu/workout.elf: tests/qemu/multiboot/workout.asm $(NASM_INPUTS)
	$(call assemble,-f bin)

$(call program,tests/qemu/idle-steps,$(QEMU_OBJECTS) $(call host_objects,tests/qemu/idle_steps.c), \
       $(QEMU_LIBRARIES) -Xlinker --wrap=gdb_resume -Xlinker --wrap=gdb_stop)

$(call script_tests,qemu,lbrlab-qemu)
test-qemu-tool test-qemu-kernels test-qemu-guests: $(QEMU_TEST_GUESTS) $(BUILD)/tests/qemu/multiboot.elf
test-qemu-tool test-qemu-interpreter: $(BUILD)/lbrlab.efi
test-qemu-guests: $(BUILD)/tests/qemu/idle-steps
test-qemu-plugin: $(BUILD)/tests/qemu/workout.elf
test-qemu-interpreter: $(BUILD)/tests/sample/vectors.elf
