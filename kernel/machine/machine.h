/* The drivers of a borrowed CPU, together. */
#ifndef KERNEL_MACHINE_MACHINE_H
#define KERNEL_MACHINE_MACHINE_H

#include "arch/apic.h"
#include "arch/lbr.h"
#include "lib/check/evidence.h"

struct machine {
    struct cpu cpu;
    const struct core_evidence *core;
    struct lbr lbr;
    struct apic apic;
    bool counts_smis;
};

void machine_take(struct machine *machine, struct cpu cpu, const struct core_evidence *core,
                  const struct lbr_caps *caps);
void machine_give_back(struct machine *machine);

/* Always 0 on a CPU that does not count them. */
uint32_t machine_smi_count(struct machine *machine);

#endif
