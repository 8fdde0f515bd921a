/* What linux.c needs of the files beside it. Each of them explains itself. */
#ifndef QEMU_GUEST_LINUX_H
#define QEMU_GUEST_LINUX_H

#include "qemu/guest/guest.h"

/* linux_sites.c */

/* Runs the machine from reset until the kernel's code is in place, and finds the sites in it. */
void linux_sites_find(struct core *core);

/* The sites that always need a breakpoint, since they are not safe to patch. */
extern struct addresses linux_unpatched_sites;

/* linux_patches.c */

/* False unless RDMSR, WRMSR, RDPMC or CPUID is there, within one page, and there is room. */
bool patches_add(struct core *core, uint64_t address);

bool patches_await_handlers(void);

/* Makes the patches usable, if the core's IDT allows it. */
void patches_find_handlers(struct core *core);

/* Appends the addresses that need a breakpoint: the handlers or, until there are any, the sites. */
void patches_list_breakpoints(struct addresses *list);

/* Before a free run. Forgets the sites that the guest has overwritten. */
void patches_apply(struct guest *guest);

/* After it. Also takes the core back to the site, if a patch stopped it. */
void patches_revert(struct core *core);

/*
 * Linux may copy its own code in a free run, patch and all. If the instruction is such a copy, this puts the original
 * there, makes it a site, and returns true.
 */
bool patches_adopt_copy(struct core *core, const struct instruction *instruction);

#endif
