/*
 * Cycles, mispredicts and chance. All of it is synthetic, and says nothing of a real CPU. The predictor is a
 * textbook's: two-bit counters, the last target of each indirect branch, and a return stack.
 */
#include "qemu/model/rules/rules.h"

enum { MISPREDICT_CYCLES = 14, FAR_CYCLES = 30 };

static size_t slot_of(uint64_t address)
{
    return (address ^ (address >> 8)) % PREDICTOR_SLOTS;
}

static bool mispredicts_direction(struct predictor *predictor, uint64_t address, bool taken)
{
    uint8_t *confidence = &predictor->direction[slot_of(address)];
    const bool guess = *confidence >= 2;

    *confidence = (uint8_t)(*confidence + (taken & (*confidence < 3)) - (!taken & (*confidence > 0)));
    return guess != taken;
}

static bool mispredicts_target(struct predictor *predictor, const struct model_step *step)
{
    uint64_t *target = &predictor->target[slot_of(step->from)];
    const bool wrong = *target != step->to;

    *target = step->to;
    return wrong;
}

static bool mispredicts(struct predictor *predictor, const struct model_step *step)
{
    const uint64_t next = step->from + step->length;

    switch (step->kind) {
    case MODEL_NOT_TAKEN:
    case MODEL_COND:
        return mispredicts_direction(predictor, step->from, step->kind == MODEL_COND);
    case MODEL_IND_JMP:
        return mispredicts_target(predictor, step);
    case MODEL_REL_CALL:
        if (step->to != next)
            predictor->returns[++predictor->return_top % RETURN_STACK_DEPTH] = next;
        return false;
    case MODEL_IND_CALL:
        predictor->returns[++predictor->return_top % RETURN_STACK_DEPTH] = next;
        return mispredicts_target(predictor, step);
    case MODEL_RET:
        return predictor->returns[predictor->return_top-- % RETURN_STACK_DEPTH] != step->to;
    default:
        return false;
    }
}

/*
 * A mispredicted branch retires on time, and what follows it is late. So the cost shows in the next record, as it does
 * in recordings from real CPUs. A counter learns of any delay with the next instruction.
 */
struct outcome rule_execute(struct state *state, const struct model_step *step)
{
    const unsigned own_cycles = is_among(step->kind, NEAR_KINDS) ? 1 : 1 + FAR_CYCLES;
    struct outcome outcome = {.steps = 1, .mispredicted = mispredicts(&state->predictor, step)};

    state->cycle += state->recovery + own_cycles;
    state->recovery = outcome.mispredicted ? MISPREDICT_CYCLES : 0;
    if (is_among(step->kind, INSTRUCTIONS))
        outcome.cycles = state->pmu.uncounted_cycles + 1;
    state->pmu.uncounted_cycles += own_cycles + state->recovery - outcome.cycles;
    return outcome;
}

__attribute__((flatten)) const struct model_block *rule_execute_blocks(struct state *state,
                                                                       const struct model_block *block,
                                                                       const struct model_block *end, uint32_t kinds,
                                                                       struct tally *tally)
{
    unsigned plain = 0;
    unsigned cycles = 0;
    unsigned recovery = 0;

    *tally = (struct tally){0};
    for (; block < end; block++) {
        const struct model_step *step = &block->last;

        plain += block->plain;
        if (is_among(step->kind, kinds) || is_zero_length(step, MODEL_REL_CALL))
            break;

        const bool mispredicted = mispredicts(&state->predictor, step);

        tally->steps[step->kind][mispredicted]++;
        cycles += recovery + 1;
        recovery = mispredicted ? MISPREDICT_CYCLES : 0;
    }
    if (block < end && block->plain > 0) {
        cycles += recovery;
        recovery = 0;
    }
    tally->steps[MODEL_PLAIN][false] += plain;
    cycles += plain;
    if (cycles == 0)
        return block;
    tally->cycles = state->pmu.uncounted_cycles + cycles;
    state->cycle += state->recovery + cycles;
    state->recovery = state->pmu.uncounted_cycles = recovery;
    return block;
}

/* A lone instruction's own delay, or that of an event after it, is counted later. */
uint64_t rule_most_cycles(const struct state *state, const struct model_stretch *stretch)
{
    const uint64_t delays = stretch->branches * MISPREDICT_CYCLES + UINT64_C(2) * (1 + FAR_CYCLES);

    return state->pmu.uncounted_cycles + stretch->instructions + (stretch->instructions > 1 ? delays : 0);
}

/* SplitMix64. */
unsigned rule_random(struct state *state, unsigned most)
{
    if (most == 0)
        return 0;

    uint64_t value = state->random += UINT64_C(0x9E3779B97F4A7C15);

    value = (value ^ (value >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94D049BB133111EB);
    return (unsigned)((value ^ (value >> 31)) % (most + UINT64_C(1)));
}
