# The entry, the main function and the memory functions belong to the image alone.
BOOT_UNITS := $(filter-out boot/entry.c boot/main.c boot/memory.c,$(call sources_in,boot))

$(call unit_tests,boot,$(BOOT_UNITS) arch/uart.c lib/acpi/spcr.c $(OPTIONS_SOURCES))
