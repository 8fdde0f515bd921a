/*
 * Where to stop a Linux or multiboot guest. Its code keeps its virtual addresses, so unlike a UEFI guest it is not
 * stopped at loads of CR3.
 */
#ifndef QEMU_GUEST_LINUX_SITES_H
#define QEMU_GUEST_LINUX_SITES_H

#include "qemu/guest/breakpoints.h"
#include "qemu/guest/core.h"
#include "qemu/guest/linux_patches.h"
#include "qemu/host/kernel.h"

struct kernel_sites {
    struct addresses traps; /* what the model answers, if it has no stand-in */
    struct stand_ins stand_ins;
    struct addresses exits; /* what may leave ring 0; known only for Linux */
};

/* Runs the machine from reset until the kernel's code is in place, and finds the sites in it. */
void kernel_sites_find(struct kernel_sites *sites, const struct kernel_image *image, struct core *core,
                       bool use_stand_ins);

/* Replaces the breakpoints that are wanted. */
void kernel_sites_want(const struct kernel_sites *sites, struct breakpoints *breakpoints, bool with_exits);

/* Forgets the sites whose code is gone, as Linux's start-up code is once it has booted. */
void kernel_sites_prune(struct kernel_sites *sites, struct core *core);

static inline bool may_leave_ring_0(const struct instruction *instruction)
{
    return instruction->kind == MODEL_IRET || instruction->mnemonic == ZYDIS_MNEMONIC_SYSRET ||
           instruction->mnemonic == ZYDIS_MNEMONIC_SYSEXIT;
}

#endif
