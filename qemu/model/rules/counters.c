/*
 * Counting, overflow and the PMI: "Architectural Performance Monitoring Version 1" for the general counters, and
 * "Architectural Performance Monitoring Version 2" for the fixed ones and the global controls.
 */
#include "qemu/model/rules/rules.h"

#include <sys/param.h>

#define EVENT_SELECT_OUTER_RINGS BIT(16)
#define EVENT_SELECT_RING_0      BIT(17)
#define EVENT_SELECT_INTERRUPT   BIT(20)
#define EVENT_SELECT_ENABLE      BIT(22)
#define EVENT_SELECT_INVERT      BIT(23)
#define FIXED_RING_0             BIT(0)
#define FIXED_OUTER_RINGS        BIT(1)
#define FIXED_INTERRUPT          BIT(3)

#define CONDITIONALS   (KIND(MODEL_NOT_TAKEN) | KIND(MODEL_COND))
#define INDIRECTS      (KIND(MODEL_IND_JMP) | KIND(MODEL_IND_CALL))
#define BRANCHES       (INSTRUCTIONS & ~KIND(MODEL_PLAIN))
#define TAKEN          (BRANCHES & ~KIND(MODEL_NOT_TAKEN))
#define NEAR_TAKEN     (TAKEN & NEAR_KINDS)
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
    THRESHOLD_SHIFT = 24,
    MOST_LOGGED = 3,
};

/* The unit masks of events C4 and C5, from Intel's lists in intel/perfmon; for Core 2, from the manual. */
static const struct branch_event {
    uint32_t sets;
    uint8_t umask;
    uint32_t kinds;
} branch_events[] = {
    {.sets = UINT32_MAX, .umask = 0x00, .kinds = BRANCHES},
    {.sets = SET(CORE2), .umask = 0x0C, .kinds = TAKEN},
    {.sets = SET(SILVERMONT) | SET(GRACEMONT), .umask = 0x80, .kinds = TAKEN},
    {.sets = SET(GRACEMONT), .umask = 0xC0, .kinds = NEAR_TAKEN},
    {.sets = ATOMS, .umask = 0x7E, .kinds = CONDITIONALS},
    {.sets = ATOMS, .umask = 0xF7, .kinds = KIND(MODEL_RET)},
    {.sets = ATOMS, .umask = 0xF9, .kinds = CALLS},
    {.sets = ATOMS, .umask = 0xFB, .kinds = KIND(MODEL_IND_CALL)},
    {.sets = ATOMS, .umask = 0xEB, .kinds = INDIRECTS},
    {.sets = ATOMS, .umask = 0xFE, .kinds = KIND(MODEL_COND)},
    {.sets = BIG_CORES | SET(NEHALEM), .umask = 0x02, .kinds = CALLS},
    {.sets = BIG_CORES, .umask = 0x08, .kinds = KIND(MODEL_RET)},
    {.sets = BIG_CORES, .umask = 0x20, .kinds = NEAR_TAKEN},
    {.sets = BIG_CORES, .umask = 0x40, .kinds = TAKEN & ~NEAR_TAKEN},
};

static bool is_counted_branch(const struct state *state, unsigned umask, enum model_kind kind)
{
    for (size_t index = 0; index < COUNT_OF(branch_events); index++) {
        const struct branch_event *event = &branch_events[index];

        if (event->umask == umask && (event->sets >> state->cpu.events & 1))
            return is_among(kind, event->kinds);
    }
    return false;
}

/* "Pre-defined Architectural Performance Events"; intel/perfmon for inserts. Any other event never happens. */
static bool is_occurrence(const struct state *state, uint64_t select, enum model_kind kind,
                          const struct outcome *outcome)
{
    const unsigned umask = select >> 8 & 0xFF;
    const enum event_set set = state->cpu.events;

    switch (select & 0xFF) {
    case EVENT_INSTRUCTIONS:
        return umask <= 1 && is_among(kind, INSTRUCTIONS);
    case EVENT_BRANCHES:
        return is_counted_branch(state, umask, kind);
    case EVENT_MISPREDICTS:
        return outcome->mispredicted && is_counted_branch(state, umask, kind);
    case EVENT_INSERTS:
        return outcome->inserted && umask == 0x20 && set == EVENTS_SANDY_BRIDGE;
    case EVENT_LATER_INSERTS:
        return outcome->inserted && umask == 0x01 && (set == EVENTS_GRACEMONT || set == EVENTS_LION_COVE);
    default:
        return false;
    }
}

static unsigned occurrences(const struct state *state, uint64_t select, enum model_kind kind,
                            const struct outcome *outcome)
{
    /* A threshold asks for the cycles with at least so many events, and here no cycle has two. */
    if ((select >> THRESHOLD_SHIFT & 0xFF) > 1 && !(select & EVENT_SELECT_INVERT))
        return 0;
    if ((select & 0xFF) == EVENT_CYCLES)
        return outcome->cycles;
    return is_occurrence(state, select, kind, outcome) ? outcome->steps : 0;
}

/*
 * What a counter is set to do, in the form of an event select register. `bit` is the counter's in
 * IA32_PERF_GLOBAL_CTRL. Fixed counter 0 counts instructions, and the others cycles of one kind or another.
 */
static uint64_t select_of(const struct pmu *pmu, unsigned bit)
{
    if (bit < FIRST_FIXED_BIT)
        return bit < MAX_GENERAL_COUNTERS ? pmu->select[bit] : 0;

    const uint64_t control = pmu->fixed_control >> (4 * (bit - FIRST_FIXED_BIT));

    return (bit == FIRST_FIXED_BIT ? EVENT_INSTRUCTIONS : EVENT_CYCLES) |
           (control & FIXED_RING_0 ? EVENT_SELECT_ENABLE | EVENT_SELECT_RING_0 : 0) |
           (control & FIXED_OUTER_RINGS ? EVENT_SELECT_ENABLE | EVENT_SELECT_OUTER_RINGS : 0) |
           (control & FIXED_INTERRUPT ? EVENT_SELECT_INTERRUPT : 0);
}

uint64_t rule_enabled_counters(const struct state *state)
{
    uint64_t enabled = 0;

    for (unsigned bit = 0; bit < FIRST_FIXED_BIT + MAX_FIXED_COUNTERS; bit++)
        if (select_of(&state->pmu, bit) & EVENT_SELECT_ENABLE)
            enabled |= BIT(bit);
    return enabled;
}

/* A counter needs its own enable and the global one, and no freeze: "Enhancement in IA32_PERF_GLOBAL_STATUS". */
uint64_t rule_running_counters(const struct state *state)
{
    if (state->pmu.global_status & STATUS_COUNTERS_FROZEN)
        return 0;
    return state->settings.counters & state->pmu.global_control;
}

/* Returns whether the counter asks for a PMI. */
static bool count(struct state *state, unsigned bit, const struct model_step *step, const struct outcome *outcome)
{
    struct pmu *pmu = &state->pmu;
    const uint64_t select = select_of(pmu, bit);

    if (!(select & (step->from_ring == 0 ? EVENT_SELECT_RING_0 : EVENT_SELECT_OUTER_RINGS)))
        return false;

    const unsigned amount = occurrences(state, select, step->kind, outcome);
    const uint64_t mask = bit < FIRST_FIXED_BIT ? rule_general_mask(state) : rule_fixed_mask(state);
    uint64_t *counter = bit < FIRST_FIXED_BIT ? &pmu->general[bit] : &pmu->fixed[bit - FIRST_FIXED_BIT];

    if ((select & EVENT_SELECT_LOG) && bit < LOGGED_COUNTERS)
        pmu->logged[bit] = (uint8_t)MIN(pmu->logged[bit] + amount, MOST_LOGGED);
    *counter += amount;
    if (*counter <= mask)
        return false;
    *counter &= mask;
    pmu->global_status |= BIT(bit);
    return (select & EVENT_SELECT_INTERRUPT) != 0;
}

static uint64_t most_occurrences(const struct state *state, uint64_t select, const struct model_stretch *stretch)
{
    switch (select & 0xFF) {
    case EVENT_CYCLES:
        return rule_most_cycles(state, stretch);
    case EVENT_INSTRUCTIONS:
        return stretch->instructions;
    case EVENT_BRANCHES:
    case EVENT_MISPREDICTS:
        return stretch->branches;
    case EVENT_INSERTS:
    case EVENT_LATER_INSERTS:
        return stretch->branches + 1;
    default:
        return 0;
    }
}

bool rule_is_quiet(const struct state *state, const struct model_stretch *stretch)
{
    const struct pmu *pmu = &state->pmu;

    for (uint64_t running = rule_running_counters(state); running != 0; running &= running - 1) {
        const unsigned bit = (unsigned)__builtin_ctzll(running);
        const uint64_t select = select_of(pmu, bit);
        const uint64_t room = bit < FIRST_FIXED_BIT ? rule_general_mask(state) - pmu->general[bit]
                                                    : rule_fixed_mask(state) - pmu->fixed[bit - FIRST_FIXED_BIT];

        if ((select & EVENT_SELECT_INTERRUPT) && (!stretch->in_ring_0 || (select & EVENT_SELECT_RING_0)) &&
            most_occurrences(state, select, stretch) > room)
            return false;
    }
    return !pmu->pmi_under_way;
}

/* More steps may retire between the request for a PMI and its delivery (SDM 18.1.2.4). They are its skid. */
static struct pmi_progress advance_pmi(struct state *state, bool wanted)
{
    struct pmu *pmu = &state->pmu;
    struct pmi_progress pmi = {.requested = wanted && !pmu->pmi_under_way};

    if (pmi.requested) {
        pmu->pmi_under_way = true;
        pmu->skid_left = rule_random(state, state->cpu.most_pmi_skid);
    }
    if (pmu->pmi_under_way && pmu->skid_left-- == 0) {
        pmu->pmi_under_way = false;
        pmi.delivered = true;
        raise_signal(state, MODEL_PMI);
    }
    return pmi;
}

struct pmi_progress rule_count(struct state *state, const struct model_step *step, const struct outcome *outcome)
{
    uint64_t running = rule_running_counters(state);
    bool wants_pmi = false;

    if (running == 0)
        state->pmu.uncounted_cycles = 0;
    for (; running != 0; running &= running - 1)
        wants_pmi |= count(state, (unsigned)__builtin_ctzll(running), step, outcome);
    return advance_pmi(state, wants_pmi);
}
