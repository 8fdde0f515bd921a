/*
 * Events on a borrowed CPU, and the window: a stretch of measured code that ends at its first event.
 *
 * There are two IDTs. The window's leads to stubs that stop recording before their first branch, so a handler costs no
 * record. The other enters the same stubs past that WRMSR, which might itself fault on a CPU not yet probed.
 */
#ifndef ARCH_WINDOW_H
#define ARCH_WINDOW_H

#include "arch/cpu.h"
#include "arch/descriptors.h"
#include "lib/lbrlab.h"

#define MSR_SYSCALL_ENTRY 0xc0000082U

enum {
    STUB_SIZE = 32,
    STUB_STOP_SIZE = 18, /* the part that stops recording */
    VECTOR_BREAKPOINT = 3,
    VECTOR_OLD_SPURIOUS = 15, /* no exception uses it, and firmware often gives it to the APIC */
    FIRST_INTERRUPT = 32,
    FLAGS_FIXED = 1 << 1,
    FLAGS_INTERRUPTS = 1 << 9,
    FIRST_RING3_VECTOR = 0x80, /* ring 3 may use INT3, and INT n from here up */
};

struct trap_frame {
    uint64_t registers[GENERAL_REGISTERS]; /* in the order of struct crash */
    uint64_t vector;
    uint64_t error_code; /* 0 if the event has none */
    uint64_t rip, cs, rflags, rsp, ss;
};

enum { FRAME_R11 = 10, FRAME_R12, FRAME_R13, FRAME_R14, FRAME_R15 };

struct window {
    uint64_t entry;                        /* at the ring-0 alias */
    struct msr_write start, start_counter; /* for the code to make */
    uint32_t control_msr;                  /* a stub writes 0 to it */
    uint64_t rsi, r13, r15;                /* on entry; R11, R12 and R14 are 0 */
    uint64_t ring0_stack, ring3_stack;     /* set by window_run */

    const struct lbrlab_handler *own_handlers; /* in place of those vectors' stubs */
    uint32_t own_handler_count;
    /* Runs in the handler of the event that ends the window, with recording stopped. */
    void (*on_event)(const struct trap_frame *frame);
};

/* Runs the window's code until its event has been handled. */
void window_run(const struct window *window);

/* Where the window's IDT sends a vector. */
uint64_t window_stub(uint8_t vector);

/* Fills in both IDTs and the TSS, and returns the IDT to start with. The address space must be built. */
struct table_register trap_build_tables(struct task_state *task);

/* Calls `job`. False if a fault outside a window cut it short. */
bool trap_guard(void (*job)(void));
const struct crash *trap_last_crash(void);

/* Describes the machine at an event. Call it from that event's handler. */
void trap_describe(struct crash *crash, const struct trap_frame *frame);

#endif
