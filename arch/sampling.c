#include "arch/sampling.h"

#include "lib/lbr/msr.h"

enum {
    MSR_FIXED_COUNTER = 0x309,
    NOT_FIXED = 0xff,
};

static const struct total_event {
    enum pmu_event number;
    uint8_t code;
    uint8_t fixed_counter;
} total_events[TOTAL_COUNT] = {
    [TOTAL_CYCLES] = {.number = PMU_CYCLES, .code = 0x3c, .fixed_counter = 1},
    [TOTAL_INSTRUCTIONS] = {.number = PMU_INSTRUCTIONS, .code = 0xc0, .fixed_counter = 0},
    [TOTAL_BRANCHES] = {.number = PMU_BRANCHES, .code = EVENT_BRANCHES, .fixed_counter = NOT_FIXED},
    [TOTAL_MISPREDICTS] = {.number = PMU_MISPREDICTS, .code = EVENT_MISPREDICTS, .fixed_counter = NOT_FIXED},
};

static uint64_t ring_bit(const struct sample_session *session)
{
    return session->ring == 0 ? EVENT_RING0 : EVENT_RING3;
}

/* In ring 3 the sampling counter misses nothing while it is reloaded, so its periods add up to an exact total. */
static bool sampling_counts_branches(const struct sample_session *session)
{
    return session->event_select == EVENT_BRANCHES && session->ring != 0;
}

/* A fixed counter if the event has one that is free, or else a general one, or none. */
static void take_counter(struct sampling_driver *sampling, const struct cpu_identity *identity, enum total total,
                         uint64_t busy)
{
    struct total_counter *taken = &sampling->totals[total];
    const uint32_t fixed = total_events[total].fixed_counter;
    uint32_t general = 0;

    if (fixed != NOT_FIXED && fixed < (identity->perfmon.edx & 0x1f) && !(busy & BIT(FIRST_FIXED_BIT + fixed))) {
        sampling->ours |= BIT(FIRST_FIXED_BIT + fixed);
        taken->count_msr = MSR_FIXED_COUNTER + fixed;
        taken->firmware_count = cpu_read(sampling->pmu.cpu, taken->count_msr);
    } else if (pmu_has_event(identity, total_events[total].number) && pmu_find_free_counter(&general, identity, busy)) {
        sampling->ours |= BIT(general);
        taken->count_msr = MSR_COUNTER + general;
        taken->select_msr = MSR_EVENT_SELECT + general;
        taken->firmware_count = (uint32_t)cpu_read(sampling->pmu.cpu, taken->count_msr);
        taken->firmware_select = cpu_read(sampling->pmu.cpu, taken->select_msr);
    }
}

const char *sampling_take(struct sampling_driver *sampling, const struct lbr *lbr, const struct cpu_identity *identity,
                          uint64_t busy, const struct sample_session *session)
{
    /* Counters may run out. Branches come last if the sampling counter can give their total, and otherwise first. */
    const bool branches_can_wait = sampling_counts_branches(session);
    const enum total order[TOTAL_COUNT] = {
        branches_can_wait ? TOTAL_MISPREDICTS : TOTAL_BRANCHES,
        branches_can_wait ? TOTAL_CYCLES : TOTAL_MISPREDICTS,
        TOTAL_INSTRUCTIONS,
        branches_can_wait ? TOTAL_BRANCHES : TOTAL_CYCLES,
    };

    *sampling = (struct sampling_driver){0};

    const char *obstacle =
        pmu_take(&sampling->pmu, lbr->cpu, identity, lbr->caps.traits, busy | session->barred_counters);

    if (obstacle != NULL)
        return obstacle;
    sampling->ours = BIT(sampling->pmu.counter);
    for (size_t i = 0; i < TOTAL_COUNT; i++)
        take_counter(sampling, identity, order[i], busy | sampling->ours);
    if (sampling->ours >> FIRST_FIXED_BIT != 0)
        sampling->firmware_fixed_ctrl = cpu_read(lbr->cpu, MSR_FIXED_CTRL);
    sampling->stop_counting =
        (struct msr_write){.msr = MSR_GLOBAL_CTRL, .value = sampling->pmu.firmware.global_ctrl & ~sampling->ours};
    sampling_stop(sampling);
    return NULL;
}

void sampling_stop(struct sampling_driver *sampling)
{
    cpu_write(sampling->pmu.cpu, sampling->stop_counting.msr, sampling->stop_counting.value);
}

void sampling_give_back(struct sampling_driver *sampling)
{
    struct cpu *cpu = sampling->pmu.cpu;

    if (!sampling->pmu.taken)
        return;
    if (sampling->ours >> FIRST_FIXED_BIT != 0)
        cpu_write(cpu, MSR_FIXED_CTRL, sampling->firmware_fixed_ctrl);
    for (size_t i = 0; i < TOTAL_COUNT; i++) {
        const struct total_counter *counter = &sampling->totals[i];

        if (counter->select_msr != 0)
            cpu_write(cpu, counter->select_msr, counter->firmware_select);
        if (counter->count_msr != 0)
            cpu_write(cpu, counter->count_msr, counter->firmware_count);
    }
    if (has_streamlined_freeze(sampling->pmu.version))
        cpu_write(cpu, MSR_GLOBAL_STATUS_RESET, STATUS_COUNTERS_FROZEN);
    pmu_give_back(&sampling->pmu);
}

static void arm_totals(struct sampling_driver *sampling, const struct sample_session *session)
{
    struct cpu *cpu = sampling->pmu.cpu;
    uint64_t fixed_ctrl = sampling->firmware_fixed_ctrl;

    for (size_t i = 0; i < TOTAL_COUNT; i++) {
        const struct total_counter *counter = &sampling->totals[i];

        if (counter->count_msr == 0)
            continue;
        if (counter->select_msr != 0)
            pmu_select_event(&sampling->pmu, counter->select_msr - MSR_EVENT_SELECT,
                             total_events[i].code | ring_bit(session) | EVENT_ENABLE);
        else
            fixed_ctrl |= BIT(4 * (counter->count_msr - MSR_FIXED_COUNTER) + (session->ring != 0));
        cpu_write(cpu, counter->count_msr, 0);
    }
    if (sampling->ours >> FIRST_FIXED_BIT != 0)
        cpu_write(cpu, MSR_FIXED_CTRL, fixed_ctrl);
}

static void arm_sampling_counter(struct sampling_driver *sampling, struct pmi_state *state,
                                 const struct sample_session *session)
{
    struct pmu *pmu = &sampling->pmu;
    const struct msr_write enable = pmu_prepare(pmu, session->event_select | ring_bit(session), session->period);
    const bool adds_up = sampling_counts_branches(session) && sampling->totals[TOTAL_BRANCHES].count_msr == 0;

    cpu_write(pmu->cpu, enable.msr, enable.value);
    state->counter_msr = MSR_COUNTER + pmu->counter;
    state->overshoot_msr = adds_up ? state->counter_msr : 0;
    state->events = 0;
    state->period = session->period;
    state->least_period = session->period - session->jitter;
    state->period_span = 2 * session->jitter + 1;
    state->acknowledge = (struct msr_write){.msr = MSR_GLOBAL_STATUS_RESET, .value = BIT(pmu->counter)};
}

static void add_resume(struct pmi_state *state, struct msr_write write)
{
    state->resumes[0] = state->resumes[1];
    state->resumes[1] = write;
    state->resume_count++;
}

/* Undoes each freeze in the way that the SDM gives in "Freezing LBR and Performance Counters on PMI". */
static void plan_resuming(struct sampling_driver *sampling, struct pmi_state *state, bool freezes_lbr,
                          bool freezes_counters)
{
    const bool streamlined = has_streamlined_freeze(sampling->pmu.version);
    const uint64_t frozen = (freezes_lbr ? STATUS_LBR_FROZEN : 0) | (freezes_counters ? STATUS_COUNTERS_FROZEN : 0);

    sampling->thaw = (struct msr_write){.msr = MSR_GLOBAL_STATUS_RESET, .value = streamlined ? frozen : 0};
    state->resume_count = 0;
    if (sampling->thaw.value != 0)
        add_resume(state, sampling->thaw);
    if (!streamlined && freezes_counters)
        add_resume(state, sampling->start_counting);
    if (sampling->handler_stops_recording || (freezes_lbr && !streamlined))
        add_resume(state, sampling->start_recording);
}

static bool can_have(const struct lbr *lbr, uint32_t freeze)
{
    return mode_obstacle(&lbr->caps, MODE_ALL | freeze) == NULL && !(lbr->refused_modes & freeze);
}

void sampling_arm(struct sampling_driver *sampling, struct pmi_state *state, struct lbr *lbr,
                  const struct sample_session *session, uint32_t mode)
{
    const struct lbr_caps *caps = &lbr->caps;
    /*
     * A freeze can fall between a call and its return, and spoil a call stack (Linux, __intel_pmu_lbr_enable). Under
     * KVM it would put the sample and the filter at risk at every PMI.
     */
    const bool freezes_lbr = !(mode & MODE_CALL_STACK) && !caps->needs_parking && can_have(lbr, MODE_FREEZE);
    /* The handler shares ring 0 with such a benchmark, so only a freeze keeps it out of the counts. */
    const bool freezes_counters = session->ring == 0 && can_have(lbr, MODE_FREEZE_COUNTERS);
    const struct lbr_setup setup = lbr_prepare(
        lbr, mode | (freezes_lbr ? MODE_FREEZE : 0U) | (freezes_counters ? MODE_FREEZE_COUNTERS : 0U), caps->depth);

    sampling->start_recording = setup.start;
    sampling->start_counting =
        (struct msr_write){.msr = MSR_GLOBAL_CTRL, .value = sampling->pmu.firmware.global_ctrl | sampling->ours};
    sampling->handler_stops_recording = !freezes_lbr && !(mode & MODE_CALL_STACK);

    state->depth = caps->depth;
    state->tos_msr = caps->architectural ? 0 : MSR_LBR_TOS;
    state->bank_msrs[0] = caps->layout->from_msr;
    state->bank_msrs[1] = caps->layout->to_msr;
    state->bank_msrs[2] = caps->info_msr;
    arm_totals(sampling, session);
    arm_sampling_counter(sampling, state, session);
    plan_resuming(sampling, state, freezes_lbr, freezes_counters);
}

void sampling_read_totals(struct sampling_driver *sampling, const struct pmi_state *state, struct sample_repeat *repeat)
{
    struct cpu *cpu = sampling->pmu.cpu;

    for (size_t i = 0; i < TOTAL_COUNT; i++) {
        if (sampling->totals[i].count_msr != 0) {
            repeat->totals[i] = cpu_read(cpu, sampling->totals[i].count_msr);
            repeat->counted |= 1U << i;
        }
    }
    if (state->overshoot_msr != 0) {
        repeat->totals[TOTAL_BRANCHES] =
            state->events + (uint32_t)(state->period + cpu_read(cpu, state->overshoot_msr));
        repeat->counted |= 1U << TOTAL_BRANCHES;
    }
}
