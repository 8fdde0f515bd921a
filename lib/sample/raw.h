/* A sample as the PMI handler or a trace leaves it in memory, and the work that they leave for later. */
#ifndef LIB_SAMPLE_RAW_H
#define LIB_SAMPLE_RAW_H

#include "lib/sample/sample.h"

struct raw_sample {
    union {
        uint64_t ip;
        struct {
            uint32_t branches; /* retired, taken or not; 0 if they were not counted, or were too many */
            uint32_t tos_before;
        } call;
    };
    uint64_t tos;
    uint64_t values[]; /* every FROM by MSR index, then every TO, then every INFO if there is one */
};

size_t raw_sample_size(const struct lbr_caps *caps);
void raw_sample_pack(struct raw_sample *raw, const struct lbr_caps *caps, const struct lbr_snapshot *snapshot);
void raw_sample_unpack(struct lbr_snapshot *snapshot, const struct lbr_caps *caps, const struct raw_sample *raw);

/* What is needed to make sense of a stack. */
struct sample_context {
    const struct lbr_caps *caps;
    uint32_t filter; /* complete */
    struct code_range {
        uint64_t address, size;
        const uint8_t *bytes;
    } code[2];                     /* the benchmark, and the image */
    uint64_t resumes[2];           /* the IRETs that enter the benchmark; no record before one is in sequence */
    struct lbrlab_handler handler; /* of the event that took the stack */
    bool keep_event;               /* its own record, if there is one */
};

/* Orders, classifies and filters the records since the benchmark was last entered. */
void sample_from_stack(struct sample *sample, const struct sample_context *context, uint64_t ip,
                       const struct lbr_snapshot *snapshot);

/*
 * The same for a traced call, less the harness's records. `empty` is a call of a benchmark that only returns, and
 * `entry` the address of bench_main.
 */
void sample_from_call(struct sample *sample, const struct sample_context *context, uint64_t entry,
                      const struct raw_sample *raw, const struct raw_sample *empty);

#endif
