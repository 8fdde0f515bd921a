/* A core just out of reset. */
#include "qemu/model/rules/rules.h"

/* Synthetic, like all of the model's timing. */
enum { MOST_PMI_SKID = 8, MOST_IPI_DELAY = 8 };

/* The architectural events that count: both kinds of cycles, instructions, branches, mispredicts and inserts. */
#define COUNTED_EVENTS UINT32_C(0x1067)

void rule_complete(struct cpu *cpu)
{
    /* In leaf 0xA, EAX says how many events EBX lists, and a set bit there withdraws one. */
    cpu->perfmon_leaf.ebx |= (uint32_t)(BIT(cpu->perfmon_leaf.eax >> 24) - 1) & ~COUNTED_EVENTS;
    if (cpu->vendor == NULL)
        cpu->vendor = "GenuineIntel";
    /* The model owns up to being one, as a hypervisor does. */
    cpu->leaf1_ecx |= LEAF1_ECX_HYPERVISOR;
    cpu->hypervisor = MODEL_SIGNATURE;
    cpu->most_pmi_skid = MOST_PMI_SKID;
    cpu->most_ipi_delay = MOST_IPI_DELAY;
}

/* Nothing is filtered out ("Filtering of Last Branch Records"), and the depth is the greatest (SDM 18). */
void rule_reset(struct state *state, const struct cpu *cpu, uint64_t seed)
{
    *state = (struct state){.cpu = *cpu, .lbr.depth = cpu->depth, .random = seed};
    state->pmu.global_control = BIT(rule_general_count(state)) - 1;
}
