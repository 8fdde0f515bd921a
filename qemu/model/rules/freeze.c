/* "Freezing LBR and Performance Counters on PMI". */
#include "qemu/model/rules/rules.h"

enum { STREAMLINED_VERSION = 4 };

/*
 * The freeze comes when the PMI is requested, so that the branches of its skid, and its own delivery, leave no record
 * (SDM 18.1.2.4). Whether every CPU is that prompt is open.
 */
struct freeze rule_plan_freeze(const struct state *state, struct pmi_progress pmi)
{
    const bool streamlined = perfmon_version(&state->cpu) >= STREAMLINED_VERSION;

    return (struct freeze){.now = pmi.requested,
                           .lbr = (state->lbr.debugctl & DEBUGCTL_FREEZE_LBR) != 0,
                           .counters = (state->lbr.debugctl & DEBUGCTL_FREEZE_PERFMON) != 0,
                           .lbr_by_status = streamlined,
                           .counters_by_status = streamlined};
}

void rule_freeze(struct state *state, const struct freeze *freeze)
{
    if (!freeze->now)
        return;
    if (freeze->lbr && freeze->lbr_by_status)
        state->pmu.global_status |= STATUS_LBR_FROZEN;
    else if (freeze->lbr)
        rule_clear_enable(state);
    if (freeze->counters && freeze->counters_by_status)
        state->pmu.global_status |= STATUS_COUNTERS_FROZEN;
    else if (freeze->counters)
        state->pmu.global_control = 0;
}
