/*
 * Interrupts that the model raises, by way of QEMU's local APIC.
 *
 * The debugger can raise an interrupt at once, as an MSI. But it cannot write to a register of the APIC: only the core
 * itself can, in ring 0, through a page that maps it. So such a write is kept as pending, the core is followed until it
 * is in a state to make it, and then one store is injected between two of the guest's instructions. There are two:
 *
 *  - The mask bit that a PMI sets in LVTPC. It is written once the handler has started.
 *  - A new count for the timer; see apic_advance_timer().
 */
#ifndef QEMU_GUEST_APIC_H
#define QEMU_GUEST_APIC_H

#include "qemu/x86/instruction.h"

struct core;

struct apic_write {
    bool pending;
    uint32_t value;
};

/* The APIC's timer when we last looked at it. */
struct timer_reading {
    unsigned steps_since;
    uint64_t host_time;
    uint64_t initial_count, count; /* 0 unless it was a running one-shot timer */
};

/* Anyone may read this, but only the functions below change it. */
struct apic {
    struct apic_write pmi_mask, timer_count;
    uint64_t pmi_handler; /* of a PMI that is on its way, or 0 */
    struct timer_reading timer;
    uint64_t page;         /* the virtual address at which it was last found */
    uint64_t searched_cr3; /* under which it was last looked for */
};

void apic_raise(struct core *core, enum model_signal signal);

/* Call for each step. Returns whether it is the delivery of the PMI that was awaited. */
bool apic_note_step(struct apic *apic, const struct model_step *step);

/* The virtual address of the register that sends an IPI; 0 if the core has none for it. */
uint64_t apic_ipi_register(struct core *core);

/* Whether the instruction, run from the registers `before`, stores to that register. */
bool apic_sends_ipi(struct core *core, const struct instruction *instruction, const struct registers *before);

/*
 * Call at each instruction that is followed. The guest's time stands still while we interpret, but a one-shot timer is
 * most likely a time-out, so now and then it is moved on by the host's clock.
 */
void apic_advance_timer(struct core *core);

static inline bool apic_has_writes(const struct apic *apic)
{
    return apic->pmi_mask.pending || apic->timer_count.pending;
}

/* Makes one pending write before `next`. False if there is none, or the core is in no state to make it. */
bool apic_make_due_write(struct core *core, const struct instruction *next);

#endif
