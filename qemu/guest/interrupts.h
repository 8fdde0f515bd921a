/*
 * When an interrupt may be due. Only QEMU knows whether one is pending, and only a step of QEMU can deliver it. So
 * after anything that may have raised or unblocked one, the interpreter stands back for a step or two.
 */
#ifndef QEMU_GUEST_INTERRUPTS_H
#define QEMU_GUEST_INTERRUPTS_H

#include "qemu/x86/instruction.h"

struct core;

/* Anyone may read this, but only the functions below change it. */
struct interrupts {
    unsigned steps_for_qemu; /* the next so many must be QEMU's, since one may be pending */
    unsigned blocked_steps;  /* ... but must not deliver: STI's shadow, and the model's delays, as of an IPI */
    bool after_sti;          /* QEMU's last step was an STI that enabled interrupts */
};

/* The values are the steps that QEMU gets, after any that are blocked. */
enum expectation {
    INTERRUPT_POSTPONED, /* any that is pending is left for some later step */
    INTERRUPT_POSSIBLE,  /* one may have come by itself */
    INTERRUPT_RAISED,    /* or may have been; one step may go to an instruction before the next delivers it */
};

void interrupts_expect(struct interrupts *interrupts, enum expectation expectation);

/* QEMU has delivered an interrupt or an exception, or has run freely and so delivered all that it could. */
void interrupts_note_delivery(struct interrupts *interrupts);

/* QEMU has executed the instruction, from the registers `before`. */
void interrupts_note_step(struct core *core, const struct instruction *instruction, const struct registers *before);

#endif
