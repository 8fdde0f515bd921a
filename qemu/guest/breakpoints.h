/*
 * Breakpoints on every place in the guest's images that decodes as a trapped instruction. QEMU searches its whole list
 * at every indirect jump, so only the addresses of the page tables in use are armed, and a large family of sites that
 * has run is armed only at the aliases where it has.
 */
#ifndef QEMU_GUEST_BREAKPOINTS_H
#define QEMU_GUEST_BREAKPOINTS_H

#include "qemu/guest/gdb.h"
#include "qemu/x86/memory.h"

struct addresses {
    uint64_t *address;
    size_t count, capacity;
};

void addresses_append(struct addresses *list, uint64_t address);

enum {
    LEAD_IN_BYTES = 12,
    MOST_ALIASES = 4,
};

/* Sites of one image that follow nearly the same bytes: the copies of one macro, most likely. */
struct family {
    uint8_t lead_in[LEAD_IN_BYTES];
    struct addresses sites;         /* physical, sorted */
    uint64_t aliases[MOST_ALIASES]; /* virtual minus physical, wherever a member has run */
    size_t alias_count;             /* may exceed the array */
};

struct breakpoints {
    struct family *families;
    size_t family_count;
    uint64_t start, end;               /* of all sites */
    bool thorough;                     /* arm every alias of every site */
    struct addresses wanted, inserted; /* virtual, sorted */
};

/* Finds the sites in the executable sections of the PE image loaded at physical address `base`. */
void breakpoints_add_image(struct breakpoints *breakpoints, const struct memory *memory, uint64_t base, uint64_t size);

/* A trapped instruction ran. Returns whether that changes what is wanted. */
bool breakpoints_learn(struct breakpoints *breakpoints, uint64_t virtual, uint64_t physical);

/* Adds the sites, as these page tables map them, to `wanted`. */
void breakpoints_want(struct breakpoints *breakpoints, const struct memory *memory, const struct registers *registers);

/* Adds these virtual addresses to `wanted`. */
void breakpoints_want_exactly(struct breakpoints *breakpoints, const struct addresses *addresses);

/* Gives QEMU what is wanted, and no more. */
void breakpoints_commit(struct breakpoints *breakpoints, struct gdb *gdb);

/* Whether a breakpoint is wanted there. */
bool breakpoints_contain(const struct breakpoints *breakpoints, uint64_t address);

#endif
