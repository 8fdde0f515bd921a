/*
 * Finding the sites of Linux: the places where it has an instruction that the model answers, or that leaves ring 0. A
 * bzImage is compressed and has no symbols, so the kernel is searched in memory, once it has unpacked itself. That is
 * some 50 MB of code and data, where most matches of an opcode's two bytes are no instruction. Each match is therefore
 * decoded from well before it, to see whether an instruction really ends there, and whether its neighbours look like
 * code.
 */
#ifndef QEMU_GUEST_LINUX_SITES_H
#define QEMU_GUEST_LINUX_SITES_H

#include "qemu/guest/linux_patches.h"

struct linux_sites {
    struct patches patches;     /* the sites for the model that are safe to patch */
    struct addresses unpatched; /* ... and the others, which always need a breakpoint */
    struct addresses exits;     /* what may leave ring 0 */
};

/* Runs the machine from reset until the kernel's code is in place, and finds the sites in it. */
void linux_sites_find(struct linux_sites *sites, struct core *core, bool may_patch);

/* Forgets the sites whose code is gone, as Linux's start-up code is once it has booted. */
void linux_sites_prune(struct linux_sites *sites, struct core *core);

static inline bool may_leave_ring_0(const struct instruction *instruction)
{
    return instruction->kind == MODEL_IRET || instruction->mnemonic == ZYDIS_MNEMONIC_SYSRET ||
           instruction->mnemonic == ZYDIS_MNEMONIC_SYSEXIT;
}

#endif
