/* A textbook predictor: two-bit counters, the last target of each indirect branch, and a return stack. */
#include "qemu/model/rules/state.h"

static size_t slot_of(uint64_t address)
{
    return (address ^ (address >> 8)) % PREDICTOR_SLOTS;
}

static bool mispredicts_direction(struct predictor *predictor, uint64_t address, bool taken)
{
    uint8_t *confidence = &predictor->direction[slot_of(address)];
    const bool guess = *confidence >= 2;

    if (taken && *confidence < 3)
        ++*confidence;
    if (!taken && *confidence > 0)
        --*confidence;
    return guess != taken;
}

static bool mispredicts_target(struct predictor *predictor, const struct model_step *step)
{
    uint64_t *target = &predictor->target[slot_of(step->from)];
    const bool wrong = *target != step->to;

    *target = step->to;
    return wrong;
}

bool model_predict(struct predictor *predictor, const struct model_step *step)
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
