/*
 * Takes one measurement of a benchmark: its set-up, its warm-up and the measured calls. They share one loan of the CPU,
 * since the firmware's interrupts and page tables, or its idle loop, would leave nothing warm.
 */
#ifndef KERNEL_SAMPLER_CALL_H
#define KERNEL_SAMPLER_CALL_H

#include "kernel/sampler/benches.h"
#include "lib/check/evidence.h"

enum stage { STAGE_SETUP, STAGE_WARMUP, STAGE_MEASURED };

/* How many calls of the empty benchmark come first in the buffer. */
enum { EMPTY_TRACES = 1, EMPTY_COUNTS = 11 };

/* The session's events of one turn, in their order. */
struct counted_call {
    uint64_t counts[MAX_COUNTERS];
};

struct call_request {
    struct core_evidence core;
    struct lbr_caps caps; /* count uses only the errata */
    struct sample_session session;
    uint64_t tsc_per_second;
    uint64_t timer_per_second; /* 0 until a call has measured it */
    uint32_t timeout;          /* of each stage */
    uint64_t frame_address;

    uint64_t setup, before; /* 0 for none */
    uint64_t main;
    uint64_t arg;
    uint64_t calls;          /* that are measured */
    bool records_throughout; /* in the stages before the measured one too, for the sake of a crash */
    /* Gets a struct raw_sample for each sample or traced call, or a struct counted_call for each counted one. */
    uint8_t *buffer;

    uint32_t sample_limit; /* of sample, and at least 1; reaching it is ENDING_ENOUGH_SAMPLES */
    uint32_t seed;         /* likewise */
    uint32_t turn;         /* of count */
};

struct call_result {
    const char *obstacle;        /* why this CPU cannot do it, or NULL */
    struct msr_fault fault;      /* if it happened, the function may not have run */
    struct sample_repeat repeat; /* but for its numbers, `last`, and what is worked out from the buffer */
    uint64_t pmi_handler;

    /* Where it ended: in the last stage, or in the first that did not return. */
    enum stage stage;
    uint64_t ip;
    uint8_t vector;
    struct lbr_snapshot snapshot;
};

/* `image` has the benchmark among its regions. False if the core would not start, or our own code faulted. */
bool call_run(struct call_result *result, const struct platform *platform, const struct image_layout *image,
              struct call_request *request);

#endif
