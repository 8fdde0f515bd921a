/*
 * Software breakpoints for Linux. QEMU searches its list of breakpoints at every return, and with one for each of
 * Linux's sites that is nine tenths of its work. So for a free run each site is patched, as a debugger would patch it:
 * its two bytes of RDMSR, WRMSR, RDPMC or CPUID become an INT with one of four reserved vectors, which says what was
 * there. Only the four handlers need a breakpoint. When one is hit, the patches are reverted and the core is taken back
 * to the site, so Linux never sees the interrupt, and the tracer never sees a patch. Until Linux has an IDT with gates
 * for those vectors, each site has a breakpoint of its own.
 */
#ifndef QEMU_GUEST_LINUX_PATCHES_H
#define QEMU_GUEST_LINUX_PATCHES_H

#include "qemu/guest/guest.h"

enum { PATCH_KINDS = 4, MOST_PATCHES = 4096 };

struct patch {
    uint64_t address;
    uint8_t *place; /* of the two opcode bytes */
    uint8_t kind;
    bool was_applied; /* at least once */
};

struct patches {
    struct patch sites[MOST_PATCHES];
    size_t count;
    bool usable; /* the guest's IDT has gates for the vectors */
    uint64_t handlers[PATCH_KINDS];
};

/* False unless RDMSR, WRMSR, RDPMC or CPUID is there, within one page, and there is room. */
bool patches_add(struct patches *patches, struct core *core, uint64_t address);

static inline bool patches_await_handlers(const struct patches *patches)
{
    return patches->count > 0 && !patches->usable;
}

/* Makes the patches usable, if the core's IDT allows it. */
void patches_find_handlers(struct patches *patches, struct core *core);

/* Appends the addresses that need a breakpoint: the handlers or, until there are any, the sites. */
void patches_list_breakpoints(const struct patches *patches, struct addresses *list);

/* Before a free run. Forgets the sites that the guest has overwritten. */
void patches_apply(struct patches *patches, struct memory *memory);

/* After it. Also takes the core back to the site, if a patch stopped it. */
void patches_revert(struct patches *patches, struct core *core);

/*
 * Linux may copy its own code in a free run, patch and all. If the instruction is such a copy, this puts the original
 * there, makes it a site, and returns true.
 */
bool patches_adopt_copy(struct patches *patches, struct core *core, const struct instruction *instruction);

#endif
