/*
 * The window: a stretch of measured code that ends at its first event. Its IDT leads to the very start of each stub,
 * which stops recording before its first branch, so a handler costs no record.
 */
#ifndef ARCH_WINDOW_H
#define ARCH_WINDOW_H

#include "arch/cpu.h"
#include "arch/trap.h"
#include "lib/lbrlab.h"

#define MSR_SYSENTER_ENTRY 0x176U
#define MSR_SYSCALL_ENTRY  0xc0000082U

enum {
    FIRST_RING3_VECTOR = 0x80, /* ring 3 may use INT3, and INT n from here up */

    /* The events that we plan. They are among the vectors that apic_take leaves open. */
    VECTOR_FINISH = 0xf0, /* an INT, by which measured code says that it is done */
    VECTOR_IPI = 0xf1,
    VECTOR_PMI = 0xf2,
    VECTOR_ALARM = 0xf3,
    VECTOR_PAUSE = 0xf4, /* two more INTs, by which a benchmark's harness has measuring stopped and started */
    VECTOR_RESUME = 0xf5,
};

struct window {
    uint64_t entry;                              /* at the ring-0 alias */
    struct msr_write start, start_counter;       /* for the code to make */
    struct msr_write stop;                       /* for the code and every stub; its value fits 32 bits */
    uint64_t rsi, r13, r15;                      /* on entry; R11, R12 and R14 are 0 */
    uint64_t ring0_stack, ring3_stack;           /* set by window_run */
    uint32_t replaced_by_code, replaced_by_stub; /* set by whichever writes `stop` */
    uint32_t replaced_by_nmi; /* apart, since its stub may run after another that has ended the window */

    const struct lbrlab_handler *own_handlers; /* in place of those vectors' stubs */
    uint32_t own_handler_count;
    /* Runs in the handler of the event that ends the window, with recording stopped. */
    trap_handler *on_event;
    void *context;
};

/* Runs the window's code until its event has been handled. */
void window_run(const struct window *window);

/* The two halves of window_run, for a window that is to run many times with little in between. */
void window_prepare(const struct window *window);
void window_run_prepared(void);

/* What the first write of `stop` replaced, in the latest window. */
uint32_t window_replaced_value(void);

/* Where the window's IDT sends a vector. */
uint64_t window_stub(uint8_t vector);

#endif
