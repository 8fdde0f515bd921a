/* The trapped instructions: the model answers them, in place of QEMU or after it. */
#ifndef QEMU_GUEST_EMULATE_H
#define QEMU_GUEST_EMULATE_H

#include "qemu/guest/core.h"

/* The other trapped instructions only change what the tracer knows of the guest. */
static inline bool needs_model(const struct instruction *instruction)
{
    return instruction->trap != TRAP_NONE && instruction->trap != TRAP_SYSTEM_STATE;
}

void emulate(struct core *core, const struct instruction *instruction);

#endif
