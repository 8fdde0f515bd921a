/* The machine that the tracer follows: what its cores share, and what depends on the kind of guest. */
#ifndef QEMU_GUEST_GUEST_H
#define QEMU_GUEST_GUEST_H

#include "qemu/guest/accesses.h"
#include "qemu/guest/breakpoints.h"
#include "qemu/guest/budget.h"
#include "qemu/guest/core.h"
#include "qemu/guest/gdb.h"
#include "qemu/guest/traced_run.h"
#include "qemu/host/kernel.h"
#include "qemu/host/status.h"

enum { MAX_CORES = 2, DECODED_SLOTS = 1 << 16 };

/* Instructions lie in the order in which they first ran, so the next to run is most often in the next slot. */
struct decoded {
    uint16_t slot_of[DECODED_SLOTS]; /* by the low bits of the address */
    uint16_t newest;
    struct instruction slots[DECODED_SLOTS + 1]; /* the last stays empty, so that all in use have a next */
};

struct guest {
    const struct guest_kind *kind;
    const struct kernel_image *image;
    bool step_all;
    bool reports_accesses;
    bool keeps_translations; /* QEMU does, over any stop */
    bool has_translations;   /* ... has, over the last one */
    uint64_t resumed_at;     /* QEMU last was, by the host's clock */
    uint64_t run_count;      /* of the times that QEMU may have let time pass */
    struct tracing tracing;
    struct core cores[MAX_CORES];
    unsigned core_count;
    struct memory memory;
    struct decoded decoded;
    struct addresses breakpoints; /* virtual and sorted; the kind of guest keeps them up to date */
    const struct core *selected;  /* whose registers the debugger reads and writes */
    enum step_mode step_mode;     /* as QEMU has it; 0 before the first step */
};

/* A process follows one guest, so each kind keeps what it has found out in its own file. */
struct guest_kind {
    /* From reset: sets the first breakpoints, which may mean running the guest for a while. */
    void (*start)(struct guest *guest);
    /* Calls emulate(), and keeps the breakpoints up to date. */
    void (*emulate)(struct core *core, const struct instruction *instruction);
    /* Time passes only in the steps that the budget chooses. */
    bool holds_timers;
    /* Its one-shot APIC timer keeps up with the host's clock; see apic_advance_timer(). */
    bool advances_timer;
    /* XSAVES is offered, which a kernel would also use for state that the model lacks. */
    bool has_xsaves;
    /* Accesses that the model faults or does not know are reported even without --strict. */
    bool reports_accesses;

    /* The rest may be NULL. */

    /* For the budget, which otherwise goes by the number of breakpoints. */
    enum free_run (*free_run)(void);
    /* The second gets the core that stopped. */
    void (*before_free_run)(struct guest *guest);
    void (*after_free_run)(struct core *core);
    /* Before each instruction that is followed. True if it has changed the instruction. */
    bool (*prepare)(struct core *core, const struct instruction *instruction);
    /* Executes an instruction that the interpreter has left, more cheaply than QEMU would. False if it cannot. */
    bool (*take_shortcut)(struct core *core, const struct instruction *instruction);
    /* For a guest that goes to the address `doorbell` to tell us something. */
    void (*answer_doorbell)(struct core *core);
    uint64_t doorbell;
};

/* It may be that of another address, or of bytes that have since changed. */
static inline struct instruction *decoded_at(struct decoded *decoded, uint64_t address)
{
    return &decoded->slots[decoded->slot_of[address % DECODED_SLOTS]];
}

extern const struct guest_kind uefi_guest, linux_guest, multiboot_guest;

#endif
