/* Lets a guest see the model's stack as a PMI found it, without its own driver in between. See docs/virtual-lbr.md. */
#ifndef QEMU_GUEST_RAW_STACK_H
#define QEMU_GUEST_RAW_STACK_H

#include "qemu/x86/memory.h"
#include "qemu/model/readout.h"

/* Only the functions below touch this. */
struct raw_stack {
    uint32_t pmi_count;                                /* since the guest last asked */
    struct model_branch branches[MODEL_MOST_BRANCHES]; /* at the first of them */
    size_t count;
};

/* Call when a PMI is delivered, after the model has seen that. */
void raw_stack_note_pmi(struct raw_stack *stack, const struct model *model);

/* If a CPUID with these registers asks for the stack, answers it and returns true. */
bool raw_stack_answer(struct raw_stack *stack, struct registers *registers, struct memory *memory);

#endif
