$(call unit_tests,elf,$(call sources_in,lib/elf) lib/text.c)
