/* Counting, overflow, the freeze and the PMI's skid. */
#include "qemu/model/rules/state.h"

#define SELECT_USER      BIT(16)
#define SELECT_RING_0    BIT(17)
#define SELECT_INTERRUPT BIT(20)
#define SELECT_ENABLE    BIT(22)
#define SELECT_LOG       BIT(35)
#define FIXED_RING_0     BIT(0)
#define FIXED_USER       BIT(1)
#define FIXED_INTERRUPT  BIT(3)

#define KIND(kind)     (UINT32_C(1) << (kind))
#define INSTRUCTIONS   (KIND(MODEL_INTERRUPT) - 1)
#define CONDITIONALS   (KIND(MODEL_NOT_TAKEN) | KIND(MODEL_COND))
#define CALLS          (KIND(MODEL_REL_CALL) | KIND(MODEL_IND_CALL))
#define INDIRECTS      (KIND(MODEL_IND_JMP) | KIND(MODEL_IND_CALL))
#define BRANCHES       (INSTRUCTIONS & ~KIND(MODEL_PLAIN))
#define TAKEN          (BRANCHES & ~KIND(MODEL_NOT_TAKEN))
#define NEAR_TAKEN     (TAKEN & (KIND(MODEL_FAR) - 1))
#define SET(event_set) (UINT32_C(1) << EVENTS_##event_set)
#define ATOMS          (SET(SILVERMONT) | SET(KNL) | SET(GRACEMONT))
#define BIG_CORES      (SET(SANDY_BRIDGE) | SET(LION_COVE))

enum {
    EVENT_CYCLES = 0x3C,
    EVENT_INSTRUCTIONS = 0xC0,
    EVENT_BRANCHES = 0xC4,
    EVENT_MISPREDICTS = 0xC5,
    EVENT_INSERTS = 0xCC,
    EVENT_LATER_INSERTS = 0xE4,
};

/* The unit masks of events C4 and C5. */
static const struct branch_event {
    uint32_t sets;
    uint8_t umask;
    uint32_t kinds;
} branch_events[] = {
    {UINT32_MAX, 0x00, BRANCHES},
    {SET(CORE2), 0x0C, TAKEN},
    {SET(SILVERMONT) | SET(GRACEMONT), 0x80, TAKEN},
    {SET(GRACEMONT), 0xC0, NEAR_TAKEN},
    {ATOMS, 0x7E, CONDITIONALS},
    {ATOMS, 0xF7, KIND(MODEL_RET)},
    {ATOMS, 0xF9, CALLS},
    {ATOMS, 0xFB, KIND(MODEL_IND_CALL)},
    {ATOMS, 0xEB, INDIRECTS},
    {ATOMS, 0xFE, KIND(MODEL_COND)},
    {BIG_CORES | SET(NEHALEM), 0x02, CALLS},
    {BIG_CORES, 0x08, KIND(MODEL_RET)},
    {BIG_CORES, 0x20, NEAR_TAKEN},
    {BIG_CORES, 0x40, TAKEN & ~NEAR_TAKEN},
};

static bool is_counted_branch(const struct model *model, unsigned umask, enum model_kind kind)
{
    for (size_t index = 0; index < sizeof branch_events / sizeof branch_events[0]; index++) {
        const struct branch_event *event = &branch_events[index];

        if (event->umask == umask && (event->sets >> model->part.events & 1))
            return (event->kinds & KIND(kind)) != 0;
    }
    return false;
}

/* An event that the model does not know never happens. */
static unsigned occurrences(const struct model *model, uint64_t select, enum model_kind kind,
                            const struct outcome *outcome)
{
    const unsigned umask = select >> 8 & 0xFF;
    const enum event_set set = model->part.events;

    switch (select & 0xFF) {
    case EVENT_CYCLES:
        return outcome->cycles;
    case EVENT_INSTRUCTIONS:
        return umask <= 1 && is_instruction(kind);
    case EVENT_BRANCHES:
        return is_counted_branch(model, umask, kind);
    case EVENT_MISPREDICTS:
        return outcome->mispredicted && is_counted_branch(model, umask, kind);
    case EVENT_INSERTS:
        return outcome->inserted && umask == 0x20 && set == EVENTS_SANDY_BRIDGE;
    case EVENT_LATER_INSERTS:
        return outcome->inserted && umask == 0x01 && (set == EVENTS_GRACEMONT || set == EVENTS_LION_COVE);
    default:
        return 0;
    }
}

uint64_t model_firmware_counters(const struct model *model)
{
    if (!model->quirks[QUIRK_BUSY_COUNTER])
        return 0;
    return (model->pmu.select[0] == FIRMWARE_EVENT_SELECT ? BIT(0) : 0) |
           ((model->pmu.fixed_control & 0xF0) == FIRMWARE_FIXED_CONTROL ? BIT(33) : 0);
}

uint64_t model_running_counters(const struct model *model)
{
    const struct pmu *pmu = &model->pmu;
    uint64_t enabled = 0;

    if (pmu->global_status & STATUS_COUNTERS_FROZEN)
        return 0;
    for (unsigned index = 0; index < MAX_GENERAL_COUNTERS; index++)
        if (pmu->select[index] & SELECT_ENABLE)
            enabled |= BIT(index);
    for (unsigned index = 0; index < MAX_FIXED_COUNTERS; index++)
        if (pmu->fixed_control >> (4 * index) & (FIXED_RING_0 | FIXED_USER))
            enabled |= BIT(32 + index);
    return enabled & pmu->global_control & ~model_firmware_counters(model);
}

bool model_counts_ring_0(const struct model *model)
{
    const struct pmu *pmu = &model->pmu;

    for (uint64_t running = model_running_counters(model); running != 0; running &= running - 1) {
        const unsigned bit = (unsigned)__builtin_ctzll(running);

        if (bit < 32 ? pmu->select[bit] & SELECT_RING_0 : pmu->fixed_control >> (4 * (bit - 32)) & FIXED_RING_0)
            return true;
    }
    return false;
}

/* True on overflow. */
static bool add(struct pmu *pmu, uint64_t *count, uint64_t mask, unsigned amount, unsigned status_bit)
{
    const bool overflows = *count + amount > mask;

    *count = (*count + amount) & mask;
    if (overflows)
        pmu->global_status |= BIT(status_bit);
    return overflows;
}

/* These two return whether the counter asks for a PMI. */
static bool count_general(struct model *model, unsigned index, const struct model_step *step,
                          const struct outcome *outcome)
{
    struct pmu *pmu = &model->pmu;
    const uint64_t select = pmu->select[index];

    if (!(select & (step->from_ring == 0 ? SELECT_RING_0 : SELECT_USER)))
        return false;

    const unsigned amount = occurrences(model, select, step->kind, outcome);

    if ((select & SELECT_LOG) && index < LOGGED_COUNTERS)
        pmu->logged[index] = (uint8_t)(pmu->logged[index] + amount > 3 ? 3 : pmu->logged[index] + amount);
    return add(pmu, &pmu->general[index], model_general_mask(model), amount, index) && (select & SELECT_INTERRUPT);
}

static bool count_fixed(struct model *model, unsigned index, const struct model_step *step,
                        const struct outcome *outcome)
{
    struct pmu *pmu = &model->pmu;
    const uint64_t control = pmu->fixed_control >> (4 * index);
    const unsigned amount = index == 0 ? is_instruction(step->kind) : outcome->cycles;

    return (control & (step->from_ring == 0 ? FIXED_RING_0 : FIXED_USER)) &&
           add(pmu, &pmu->fixed[index], model_fixed_mask(model), amount, 32 + index) && (control & FIXED_INTERRUPT);
}

static void freeze(struct model *model)
{
    if (model->lbr.debugctl & DEBUGCTL_FREEZE_LBR)
        model_freeze_lbr(model);
    if (!(model->lbr.debugctl & DEBUGCTL_FREEZE_PERFMON))
        return;
    if (perfmon_version(model) >= 4)
        model->pmu.global_status |= STATUS_COUNTERS_FROZEN;
    else
        model->pmu.global_control = 0;
}

void model_count(struct model *model, const struct model_step *step, const struct outcome *outcome)
{
    struct pmu *pmu = &model->pmu;
    bool wants_pmi = false;

    for (uint64_t running = model_running_counters(model); running != 0; running &= running - 1) {
        const unsigned bit = (unsigned)__builtin_ctzll(running);

        wants_pmi |= bit < 32 ? count_general(model, bit, step, outcome) : count_fixed(model, bit - 32, step, outcome);
    }
    if (wants_pmi && !pmu->pmi_under_way) {
        pmu->pmi_under_way = true;
        pmu->skid_left = model_ipi_delay(model);
        if (!model->quirks[QUIRK_LATE_FREEZE])
            freeze(model);
    }
    if (pmu->pmi_under_way && pmu->skid_left-- == 0) {
        pmu->pmi_under_way = false;
        model->signals |= 1U << MODEL_PMI;
        if (model->quirks[QUIRK_LATE_FREEZE])
            freeze(model);
    }
}
