/*
 * When an interrupt may be due. Only QEMU knows whether one is pending, and only a step of QEMU can deliver it. So
 * after anything that may have raised or unblocked one, the interpreter stands back for a step or two.
 */
#ifndef QEMU_GUEST_INTERRUPTS_H
#define QEMU_GUEST_INTERRUPTS_H

#include "qemu/x86/instruction.h"

struct core;

/* Only the functions below touch this. */
struct interrupts {
    unsigned steps_for_qemu; /* the next so many must be QEMU's */
    unsigned blocked_steps;  /* ... but must not deliver: STI's shadow, and any delay that the model adds */
    bool after_sti;
};

static inline bool interrupts_may_be_pending(const struct interrupts *interrupts)
{
    return interrupts->steps_for_qemu > 0;
}

static inline bool interrupts_are_blocked(const struct interrupts *interrupts)
{
    return interrupts->blocked_steps > 0;
}

/* One has just been raised, or may have been. */
void interrupts_expect(struct interrupts *interrupts);

/* Gives QEMU the next step, in case one has come by itself. */
void interrupts_poll(struct interrupts *interrupts);

/* Leaves any that is pending for some later step of QEMU. */
void interrupts_postpone(struct interrupts *interrupts);

/* QEMU has delivered an interrupt or an exception, or has run freely and so delivered all that it could. */
void interrupts_note_delivery(struct interrupts *interrupts);

/* QEMU has executed the instruction, from the registers `before`. */
void interrupts_note_step(struct core *core, const struct instruction *instruction, const struct registers *before);

/* Whether QEMU's last step was an STI that enabled interrupts. It says so once. */
bool interrupts_take_sti(struct interrupts *interrupts);

#endif
