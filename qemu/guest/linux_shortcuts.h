/*
 * STI, RDTSC and RDTSCP, which Linux runs all the time and the interpreter leaves to QEMU. Here they are done without
 * QEMU, in ways that Linux does not mind: a pending interrupt waits for QEMU's next step, and the TSC is a little old.
 */
#ifndef QEMU_GUEST_LINUX_SHORTCUTS_H
#define QEMU_GUEST_LINUX_SHORTCUTS_H

#include "qemu/guest/core.h"

/* Zero it whenever the guest has run freely. */
struct last_tsc {
    uint64_t low, high, processor;
    bool has_processor;
    unsigned uses_left;
};

/* False, with nothing done, for any other instruction. */
bool shortcut_take(struct last_tsc *tsc, struct core *core, const struct instruction *instruction);

#endif
