#include "kernel/machine/machine.h"

#include "arch/identify.h"
#include "lib/lbr/msr.h"

enum {
    MSR_SMI_COUNT = 0x34,
    LEAF7_EBX_TRACE = 1 << 25,
};

void machine_probe(struct machine *machine, struct core_evidence *core, void (*take_branches)(void *context))
{
    struct lbr_caps caps;

    identify_capabilities(&core->identity, &machine->cpu);
    core->busy_counters = pmu_busy_counters(&machine->cpu, &core->identity);
    if (caps_from_identity(&caps, &core->identity, layout_by_name(core->chosen_layout)) != CAPS_OK)
        return;
    if (core->identity.extended.ebx & LEAF7_EBX_TRACE)
        cpu_try_read(&machine->cpu, MSR_TRACE_CONTROL, &core->trace_control);
    lbr_take(&machine->lbr, &machine->cpu, &caps);

    const struct lbr_probe found = lbr_probe(&machine->lbr, take_branches);

    core->probe = found.records ? PROBE_RECORDS : PROBE_SILENT;
    core->probe_control = found.control;
    core->probe_from = found.upper_from;
    core->stale_entries = found.stale_entries;
    core->fault = cpu_take_fault(&machine->cpu);
}

void machine_take(struct machine *machine, const struct core_evidence *core, const struct lbr_caps *caps)
{
    machine->core = core;
    machine->counts_smis = true;
    if (caps != NULL)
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
