/* Whether the LBR is recording, and what a step then does to it. */
#include "qemu/model/rules/rules.h"

/* A debug exception. That INT1 counts as one, and that INT 1 in two bytes does not, is open. */
#define DEBUG_KINDS (KIND(MODEL_DEBUG) | KIND(MODEL_INT1))

#define INTERRUPTS_AND_EXCEPTIONS                                                                                      \
    (KIND(MODEL_INT) | KIND(MODEL_INT_01) | KIND(MODEL_INT1) | KIND(MODEL_INTERRUPT) | KIND(MODEL_FAULT))

/* "IA32_DEBUGCTL MSR"; SDM 18.1. */
static bool is_enabled(const struct state *state)
{
    if (is_arch(state))
        return (state->lbr.control & LBR_CTL_ENABLE) != 0;
    return state->cpu.format != FORMAT_NONE && (state->lbr.debugctl & DEBUGCTL_LBR) != 0;
}

/* "Streamlined Freeze_LBRs_On_PMI Operation". */
bool rule_is_recording(const struct state *state)
{
    return is_enabled(state) && !(state->pmu.global_status & STATUS_LBR_FROZEN);
}

/* The first record counts its cycles from here. What it really holds is open. */
void rule_start_recording(struct state *state)
{
    state->lbr.last_record_cycle = state->cycle + state->recovery;
}

void rule_clear_enable(struct state *state)
{
    state->lbr.debugctl &= ~DEBUGCTL_LBR;
    state->lbr.control &= ~LBR_CTL_ENABLE;
}

static bool records_zero_length_call(const struct state *state)
{
    /* SDM table 18-1. */
    if (is_arch(state))
        return false;
    /* Call-stack mode leaves it out (SDM 17.11), but for HSD80 in the 4th generation's specification update. */
    if (state->settings.call_stack)
        return has_trait(state, ERRATUM_HSD80);
    /* Linux expects it, as X86_BR_ZERO_CALL. Open. */
    return true;
}

/*
 * Taken branches, interrupts and exceptions are recorded, all but the debug exception: "Monitoring Branches,
 * Exceptions, and Interrupts"; SDM table 18-1. That a jump with a displacement of 0 is among them is open.
 */
static bool is_recordable(const struct state *state, const struct model_step *step)
{
    if (is_zero_length(step, MODEL_REL_CALL))
        return records_zero_length_call(state);
    return !is_among(step->kind, KIND(MODEL_PLAIN) | KIND(MODEL_NOT_TAKEN) | DEBUG_KINDS);
}

unsigned rule_decide(const struct state *state, const struct model_step *step)
{
    return (is_among(step->kind, DEBUG_KINDS) ? STOPS_RECORDING : 0) | (rule_is_recording(state) ? IS_SEEN : 0) |
           (is_among(step->kind, INTERRUPTS_AND_EXCEPTIONS) ? SAVES_LAST_EXCEPTION : 0) |
           (is_recordable(state, step) ? IS_RECORDABLE : 0);
}

enum action rule_act(struct state *state, const struct model_step *step, unsigned decision)
{
    /* "Monitoring Branches, Exceptions, and Interrupts"; "Single-Stepping on Branches"; SDM 18.1.4.5. */
    if (decision & STOPS_RECORDING) {
        rule_clear_enable(state);
        state->lbr.debugctl &= ~DEBUGCTL_BTF;
        return ACTION_NONE;
    }
    if (!(decision & IS_SEEN))
        return ACTION_NONE;
    /* It holds the branch before the event: "Last Exception Records and Intel 64 Architecture". */
    if (decision & SAVES_LAST_EXCEPTION)
        state->lbr.last_exception = state->lbr.last_branch;
    if (!(decision & IS_RECORDABLE) || !rule_filter_passes(state, step))
        return ACTION_NONE;
    /* SDM 17.11 and 18.1.2.4. That any return pops, even from an empty stack, is open. */
    return step->kind == MODEL_RET && state->settings.call_stack ? ACTION_POP : ACTION_PUSH;
}
