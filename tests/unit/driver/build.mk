DRIVER_SOURCES := $(addprefix arch/,apic.c cpu.c descriptors.c entry_state.c identify.c lbr.c paging.c pmu.c sampling.c) \
                  kernel/machine/machine.c kernel/cases/registers.c lib/sample/filter.c lib/sample/raw.c \
                  $(call sources_in,kernel/random)

$(call unit_tests,driver,$(DRIVER_SOURCES) $(call sources_in,lib/check lib/classify lib/lbr qemu/model) \
                         lib/text.c,-lZydis)
