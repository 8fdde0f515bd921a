/* Calls a function of a benchmark on a borrowed CPU, with or without sampling it. */
#ifndef KERNEL_SAMPLER_CALL_H
#define KERNEL_SAMPLER_CALL_H

#include "kernel/sampler/benches.h"
#include "lib/check/evidence.h"

enum call_watch {
    WATCH_NOTHING,
    WATCH_BRANCHES, /* the LBR records, for the sake of a crash */
    WATCH_SAMPLES,
};

struct call_request {
    struct core_evidence core;
    struct lbr_caps caps;
    struct sample_session session;
    uint64_t tsc_per_second;
    uint32_t timeout;

    enum call_watch watch;
    uint64_t function;
    uint64_t frame_address;
    uint64_t call_limit;
    uint8_t *buffer;
    uint32_t sample_limit; /* at least 1; reaching it is ENDING_ENOUGH_SAMPLES */
    uint32_t seed;
};

struct call_result {
    const char *obstacle;        /* why this CPU cannot sample, or NULL */
    struct msr_fault fault;      /* if it happened, the function may not have run */
    struct sample_repeat repeat; /* but for its numbers and `last` */
    uint64_t pmi_handler;

    /* Where it ended. */
    uint64_t ip;
    uint8_t vector;
    struct lbr_snapshot snapshot;
};

/* `image` has the benchmark among its regions. False if the core would not start, or our own code faulted. */
bool call_run(struct call_result *result, const struct platform *platform, const struct image_layout *image,
              const struct call_request *request);

#endif
