# lbrlab-qemu.

MODEL_SOURCES := $(call sources_in,qemu/model)

$(BUILD)/qemu/launcher.efi: qemu/host/launcher.asm $(NASM_INPUTS)
	$(call assemble,-f bin)

# QEMU loads the plugin, so it is built without the sanitizers that CFLAGS may hold.
PLUGIN_FLAGS = $(filter-out -fsanitize%,$(CFLAGS)) -fPIC -fvisibility=hidden
PLUGIN_OBJECTS := $(patsubst %.c,$(BUILD)/host/plugin/%.o,$(wildcard qemu/plugin/*.c) qemu/x86/instruction.c)

$(BUILD)/host/plugin/%.o: %.c $(TOOLCHAIN_SETTING)
	$(call compile,$(CC) $(HOST_FLAGS) $(CPPFLAGS) $(PLUGIN_FLAGS))

$(BUILD)/qemu/plugin.so: $(PLUGIN_OBJECTS) $(SOURCES_SETTING)
	$(call produce,$(CC) $(PLUGIN_FLAGS) $(filter-out -fsanitize% -pie -static%,$(LDFLAGS)) -shared -s $(PLUGIN_OBJECTS) -lZydis -o $(NEW))

$(BUILD)/qemu/embedded.o: qemu/host/embedded.asm $(BUILD)/qemu/launcher.efi $(BUILD)/qemu/plugin.so
	$(call assemble,-f elf64 -I$(@D)/)

# All but the model, which the tests replace.
RUNNER_OBJECTS := $(call host_objects,$(filter-out qemu/model/% qemu/plugin/%,$(call sources_in,qemu))) $(BUILD)/qemu/embedded.o
QEMU_OBJECTS := $(RUNNER_OBJECTS) $(call host_objects,$(MODEL_SOURCES))
QEMU_LIBRARIES := -lZydis -pthread

$(call program,lbrlab-qemu,$(QEMU_OBJECTS),$(QEMU_LIBRARIES))
