/* MSR_LBR_SELECT, where a set bit suppresses, and IA32_LBR_CTL, where a set bit records. */
#include "qemu/model/rules/state.h"

#define SELECT_RING_0     BIT(0)
#define SELECT_USER       BIT(1)
#define SELECT_COND       BIT(2)
#define SELECT_REL_CALL   BIT(3)
#define SELECT_IND_CALL   BIT(4)
#define SELECT_RET        BIT(5)
#define SELECT_IND_JMP    BIT(6)
#define SELECT_REL_JMP    BIT(7)
#define SELECT_FAR        BIT(8)
#define SELECT_CALL_STACK BIT(9)

#define CTL_RING_0     BIT(1)
#define CTL_USER       BIT(2)
#define CTL_CALL_STACK BIT(3)
#define CTL_COND       BIT(16)
#define CTL_REL_JMP    BIT(17)
#define CTL_IND_JMP    BIT(18)
#define CTL_REL_CALL   BIT(19)
#define CTL_IND_CALL   BIT(20)
#define CTL_RET        BIT(21)
#define CTL_OTHER      BIT(22)

static uint64_t suppressing_bits(const struct model *model, enum model_kind kind)
{
    const uint64_t wide = has_trait(model, TRAIT_WIDE_JUMP_FILTERS) ? UINT64_MAX : 0;

    switch (kind) {
    case MODEL_COND:
        return SELECT_COND;
    case MODEL_REL_JMP:
        return SELECT_REL_JMP;
    case MODEL_IND_JMP:
        return SELECT_IND_JMP;
    case MODEL_REL_CALL:
        return SELECT_REL_CALL | (SELECT_REL_JMP & wide);
    case MODEL_IND_CALL:
        return SELECT_IND_CALL | (SELECT_IND_JMP & wide);
    case MODEL_RET:
        return SELECT_RET | (SELECT_IND_JMP & wide);
    default:
        return !is_instruction(kind) && model->quirks[QUIRK_FAR_FILTER_KEEPS_EVENTS] ? 0 : SELECT_FAR;
    }
}

static uint64_t enabling_bit(enum model_kind kind)
{
    static const uint64_t bits[MODEL_FAR] = {
        [MODEL_COND] = CTL_COND,         [MODEL_REL_JMP] = CTL_REL_JMP,   [MODEL_IND_JMP] = CTL_IND_JMP,
        [MODEL_REL_CALL] = CTL_REL_CALL, [MODEL_IND_CALL] = CTL_IND_CALL, [MODEL_RET] = CTL_RET,
    };

    return kind < MODEL_FAR ? bits[kind] : CTL_OTHER;
}

bool model_ring_is_recorded(const struct model *model, unsigned ring)
{
    if (model->faults[FAULT_IGNORES_RING_FILTER])
        return true;
    if (is_arch(model))
        return (model->lbr.control & (ring == 0 ? CTL_RING_0 : CTL_USER)) != 0;
    return (model->lbr.select & (ring == 0 ? SELECT_RING_0 : SELECT_USER)) == 0;
}

bool model_filter_passes(const struct model *model, const struct model_step *step)
{
    enum model_kind kind = step->kind;

    if (!model_ring_is_recorded(model, model->faults[FAULT_FILTERS_BY_SOURCE_RING] ? step->from_ring : step->to_ring))
        return false;
    if (kind == MODEL_COND && model->faults[FAULT_IGNORES_COND_FILTER])
        return true;
    if (model->faults[FAULT_SWAPPED_CALL_FILTERS] && (kind == MODEL_REL_CALL || kind == MODEL_IND_CALL))
        kind = kind == MODEL_REL_CALL ? MODEL_IND_CALL : MODEL_REL_CALL;
    if (is_arch(model))
        return (model->lbr.control & enabling_bit(kind)) != 0;
    return (model->lbr.select & suppressing_bits(model, kind)) == 0;
}

bool model_in_call_stack_mode(const struct model *model)
{
    return (is_arch(model) ? model->lbr.control & CTL_CALL_STACK : model->lbr.select & SELECT_CALL_STACK) != 0;
}
