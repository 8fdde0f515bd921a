/* Tells the user of accesses to MSRs and counters that the model faults, or that neither it nor QEMU knows. */
#ifndef QEMU_GUEST_ACCESSES_H
#define QEMU_GUEST_ACCESSES_H

#include "qemu/x86/instruction.h"

#include <stdatomic.h>

enum {
    MOST_REPORTED_ACCESSES = 64,
};

struct access_report {
    atomic_uint count; /* of different ones; another thread may read it */
    uint64_t reported[MOST_REPORTED_ACCESSES];
};

/* `registers` are those before the instruction. Each instruction and register is reported once. */
void accesses_note(struct access_report *report, enum trap trap, const struct registers *registers,
                   enum model_access outcome);

#endif
