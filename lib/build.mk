# liblbrlab.a: the classifier alone, built so that a kernel, a hypervisor or a shared object can link it.

LIBRARY_OBJECTS := $(patsubst %.c,$(BUILD)/library/%.o,$(call sources_in,lib/classify))
# These come after the user's flags: whatever those are, the archive holds machine code that calls nothing.
LIBRARY_FLAGS := -ffreestanding -fPIC -fno-semantic-interposition -fno-stack-protector -mgeneral-regs-only \
                 -mno-red-zone -fno-lto

$(BUILD)/library/%.o: %.c $(TOOLCHAIN_SETTING)
	$(call compile,$(CC) -std=c11 -I. $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LIBRARY_FLAGS))

# One member, so that the archive has no undefined symbol at all.
$(BUILD)/library/lbrlab.o: $(LIBRARY_OBJECTS) $(SOURCES_SETTING)
	$(call produce,$(CC) -r -nostdlib $(LIBRARY_OBJECTS) -o $(NEW))

$(BUILD)/liblbrlab.a: $(BUILD)/library/lbrlab.o
	$(call produce,$(AR) rcs $(NEW) $<)
