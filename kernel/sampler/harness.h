/* The few instructions that call a benchmark's functions. */
#ifndef KERNEL_SAMPLER_HARNESS_H
#define KERNEL_SAMPLER_HARNESS_H

#include "arch/cpu.h"
#include "lib/sample/sample.h"

/* At the top of the benchmark's stack. The harness keeps nothing in registers, so assembly may change them all. */
struct harness_frame {
    _Alignas(16) uint64_t calls; /* that have returned */
    uint64_t calls_left;
    uint64_t function, before;
    uint64_t arg; /* of both */

    /* For harness_count. */
    uint32_t counter_count;
    uint32_t counters[MAX_COUNTERS];
    uint64_t starts[MAX_COUNTERS], ends[MAX_COUNTERS];
};

/* What the harness's ring-0 code needs besides the window. */
struct harness_state {
    struct msr_write stop_counting; /* a pause makes this write and the window's `stop` */
    struct msr_write thaw;          /* resuming makes this one and the window's two */
    uint32_t pmi_resume_count; /* that of the pmi_state, which is 0 in a pause, so that a late PMI starts nothing */
    uint32_t passed_over;      /* counted by harness_pass_over */
};

extern struct harness_state harness_state;

/* As IRETQ takes it. */
struct harness_entry {
    uint64_t rip, cs, rflags, rsp, ss;
};

/* A window's code: goes by the IRETQ at harness_iret to the harness_entry at RSI. The first makes its two writes. */
extern const char harness_start[], harness_start_paused[], harness_iret[];

/* Handlers: of VECTOR_PAUSE, of VECTOR_RESUME, and of an event that is only to be noted. */
extern const char harness_pause[], harness_resume[], harness_pass_over[];

/* Each of the loops below ends with VECTOR_FINISH. This one calls only the function. */
extern const char harness_loop[];

/* These begin paused, and measure the function but not `before`. Ring 0 needs no INT to pause, which saves a record. */
extern const char harness_pausing_loop0[], harness_pausing_loop3[];

/* Calls `before` and the function once, and reads the counters on either side of the function. */
extern const char harness_count[];

/* A function that only returns. */
extern const char harness_empty[];

#endif
