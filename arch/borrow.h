/* Takes the CPU from the firmware for a while, and hands it back as it was. */
#ifndef ARCH_BORROW_H
#define ARCH_BORROW_H

#include "arch/entry_state.h"
#include "arch/memory.h"

enum borrow_result {
    BORROW_DONE,
    BORROW_FRED,      /* the job did not run */
    BORROW_NO_MEMORY, /* nor here: the image lies where it cannot be mapped */
    BORROW_CRASHED,   /* a fault cut the job short; see trap_last_crash */
};

/* Any core may call this at any time. */
struct entry_state borrow_read_entry_state(void);

/*
 * Runs `job` with interrupts disabled, on our own stack, GDT, TSS, IDT and page tables. It can reach only the image,
 * its regions and the local APIC, so it must not call the firmware or use its caller's stack. One core at a time.
 */
enum borrow_result borrow_cpu(const struct image_layout *image, void (*job)(void));

#endif
