/* The drivers of a borrowed CPU, together. Whatever a job takes from the firmware, it takes into these. */
#ifndef KERNEL_MACHINE_MACHINE_H
#define KERNEL_MACHINE_MACHINE_H

#include "arch/apic.h"
#include "arch/counting.h"
#include "arch/lbr.h"
#include "arch/sampling.h"
#include "lib/check/evidence.h"

/* Start from a zeroed one with its `cpu` set. */
struct machine {
    struct cpu cpu;
    const struct core_evidence *core;
    struct lbr lbr;
    struct apic apic;
    struct pmu pmu;                  /* for a case that overflows a counter */
    struct sampling_driver sampling; /* for sample */
    struct counting_driver counting; /* for trace and count */
    bool counts_smis;
};

/*
 * Completes a core that has its CPUID leaves: reads its capabilities and, if they promise an LBR, takes and probes it.
 * `take_branches` is as for lbr_probe.
 */
void machine_probe(struct machine *machine, struct core_evidence *core, void (*take_branches)(void *context));

/* Takes the APIC of a core that has been probed, and its LBR unless `caps` is NULL. */
void machine_take(struct machine *machine, const struct core_evidence *core, const struct lbr_caps *caps);

/* Gives back the LBR and the APIC, if they were taken. machine_guard gives back the rest. */
void machine_give_back(struct machine *machine);

/* Always 0 on a CPU that does not count them. */
uint32_t machine_smi_count(struct machine *machine);

#endif
