#include "kernel/machine/machine.h"

enum { MSR_SMI_COUNT = 0x34 };

void machine_take(struct machine *machine, struct cpu cpu, const struct core_evidence *core,
                  const struct lbr_caps *caps)
{
    *machine = (struct machine){.cpu = cpu, .core = core, .counts_smis = true};
    lbr_take(&machine->lbr, &machine->cpu, caps);
    apic_take(&machine->apic, &machine->cpu, core->apic_base);
}

void machine_give_back(struct machine *machine)
{
    apic_give_back(&machine->apic);
    lbr_give_back(&machine->lbr);
}

uint32_t machine_smi_count(struct machine *machine)
{
    uint64_t count = 0;

    machine->counts_smis = machine->counts_smis && cpu_try_read(&machine->cpu, MSR_SMI_COUNT, &count);
    return (uint32_t)count;
}
