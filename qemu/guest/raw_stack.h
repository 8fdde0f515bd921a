/* Lets a guest see the model's stack as a PMI found it, without its own driver in between. See docs/virtual-lbr.md. */
#ifndef QEMU_GUEST_RAW_STACK_H
#define QEMU_GUEST_RAW_STACK_H

#include "qemu/x86/memory.h"
#include "qemu/model/readout.h"

struct raw_stack {
    uint64_t awaited_handler;                          /* of a PMI that is on its way, or 0 */
    uint32_t pmi_count;                                /* since the guest last asked */
    struct model_branch branches[MODEL_MOST_BRANCHES]; /* at the first of them */
    size_t count;
};

/* Call after the model has seen the step. */
void raw_stack_step(struct raw_stack *stack, const struct model *model, const struct model_step *step);

/* If a CPUID with these registers asks for the stack, answers it and returns true. */
bool raw_stack_answer(struct raw_stack *stack, struct registers *registers, struct memory *memory);

#endif
