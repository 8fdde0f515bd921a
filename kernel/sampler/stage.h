/* What the stages of a measurement share. All of it runs on the borrowed CPU. */
#ifndef KERNEL_SAMPLER_STAGE_H
#define KERNEL_SAMPLER_STAGE_H

#include "arch/window.h"
#include "kernel/machine/machine.h"
#include "kernel/sampler/call.h"

struct call {
    struct call_request request;
    struct call_result result;
    struct machine *machine;
    bool records; /* in this stage */
    bool crashed; /* in our own code */
    struct harness_entry entry;
};

/* The writes that start and stop measuring. One that is left out does nothing. */
struct stage_switches {
    struct msr_write start_recording, start_counting, stop_counting, thaw;
};

/* Where the harness is to begin: harness_pausing_loop0 or 3. */
const char *stage_pausing_loop(const struct call *call);

/* Prepares the window for a loop of the harness, and sets the alarm. `pass_over` handles a foreign NMI. */
void stage_prepare(struct call *call, const char *loop, const char *pass_over, struct stage_switches switches);

volatile struct harness_frame *stage_frame(const struct call *call);

/* Has that loop call `function`, after `before` unless that is 0. False unless every call returned. */
bool stage_run(struct call *call, uint64_t function, uint64_t before, uint64_t calls);

/* Runs the measured stage of trace or count, with the warm-up. */
void stage_trace(struct call *call);
void stage_count(struct call *call);

#endif
