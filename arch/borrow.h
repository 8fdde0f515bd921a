/*
 * Takes the CPU from the firmware for a while, and hands it back as it was.
 *
 * The image never leaves boot services, so the firmware's interrupts, descriptor tables and page tables are all live
 * when we start, and must be again when we finish. To borrow the CPU is to disable interrupts, save what we are about
 * to change, and switch to a stack and tables of our own. Under those, an exception goes to our handlers, ring 3 can be
 * entered, and code can run at the addresses that memory.h describes. Our page tables map little but the image. That
 * keeps them small and the same on every machine, but it puts the firmware, and the stack that we were called on, out
 * of reach until the CPU is handed back.
 */
#ifndef ARCH_BORROW_H
#define ARCH_BORROW_H

#include "arch/entry_state.h"
#include "arch/memory.h"

enum borrow_result {
    BORROW_DONE,
    BORROW_CRASHED, /* a fault cut the job short; see trap_last_crash */

    /* After these the job has not run. */
    BORROW_FRED,        /* the firmware delivers events with FRED, which bypasses our IDT */
    BORROW_NO_MEMORY,   /* what the job needs cannot be mapped */
    BORROW_UNREACHABLE, /* the firmware would not start the core */
};

/* Any core may call this at any time. */
struct entry_state borrow_read_entry_state(void);

/* Runs `job` on this CPU, borrowed. `context` must lie in the image. One core at a time. */
enum borrow_result borrow_cpu(const struct image_layout *image, void (*job)(void *context), void *context);

#endif
