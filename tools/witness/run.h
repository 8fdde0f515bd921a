/*
 * The way into a case and out of it (run.asm). The case's `start` enables an event that overflows some instructions
 * after the case has ended. Its end leads to run_wait, which takes no branch until the sample is there. So however late
 * the PMI comes, the newest record is the case's last.
 */
#ifndef TOOLS_WITNESS_RUN_H
#define TOOLS_WITNESS_RUN_H

#include <signal.h>
#include <stdint.h>

enum {
    LINUX_CODE = 0x33,
    LINUX_DATA = 0x2b,
    LEAF_RAW_STACK = 0x40000001, /* of the virtual LBR */
    RAW_STACK_KEY = 0x52424c76,
};

struct run {
    uint64_t entry, stack, rsi;
    uint64_t r15;         /* on entry, and then at the end */
    int32_t event;        /* a disabled event, or -1 for a rehearsal */
    const void *progress; /* the wait ends when these 64 bits are not 0 */
    void *raw_entries;    /* if not NULL, the virtual LBR is asked to fill it */

    uint32_t raw_count;
    uint64_t last_jump;          /* FROM of the jump to run_wait, or 0 after a signal */
    const ucontext_t *signalled; /* NULL without a signal */
    uint64_t caller_stack;
};

extern struct run current_run;

/* Runs current_run, and disables the event. */
void run_case(void);

/* The handler of a signal that ends a case. It goes on into run_wait, and never returns to the kernel. */
void run_signalled(int number, siginfo_t *information, void *context);

extern const uint8_t run_wait[], run_wait_end[];

#endif
