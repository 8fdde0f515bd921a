/*
 * QEMU searches its list of breakpoints at every return, and with one for each of Linux's trapped instructions that is
 * nine tenths of its work. So while the guest runs freely each is replaced, as a debugger would replace it, by an INT
 * with one of four reserved vectors. Only their handlers need breakpoints, and the INT is undone before they run.
 */
#ifndef QEMU_GUEST_LINUX_PATCHES_H
#define QEMU_GUEST_LINUX_PATCHES_H

#include "qemu/guest/core.h"

enum {
    STAND_IN_KINDS = 4,
    MOST_STAND_INS = 4096,
};

struct stand_in {
    uint64_t address;
    uint8_t *place; /* of the two opcode bytes */
    uint8_t kind;
    bool announced; /* QEMU has been told of the change once */
};

struct stand_ins {
    struct stand_in sites[MOST_STAND_INS];
    size_t count;
    bool usable; /* the guest's IDT has gates for the vectors */
    uint64_t handlers[STAND_IN_KINDS];
};

/* False unless RDMSR, WRMSR, RDPMC or CPUID is there, within one page, and there is room. */
bool stand_ins_add(struct stand_ins *stand_ins, struct core *core, uint64_t address);

/* Sets `usable` and `handlers` if the core's IDT allows it. */
void stand_ins_find_handlers(struct stand_ins *stand_ins, struct core *core);

/* Before a free run. Forgets the sites that the guest has overwritten. */
void stand_ins_insert(struct stand_ins *stand_ins, struct memory *memory);

/* After it. Also takes the core back to the instruction, if a stand-in stopped it. */
void stand_ins_remove(struct stand_ins *stand_ins, struct core *core);

/* If the instruction is a stand-in that the guest has copied, puts the original there and returns true. */
bool stand_ins_adopt(struct stand_ins *stand_ins, struct core *core, const struct instruction *instruction);

#endif
