/* Where control went, added up over a recording. */
#ifndef TOOLS_PROFILE_FLOW_H
#define TOOLS_PROFILE_FLOW_H

#include "lib/lbrlab.h"
#include "tools/lbrlab/profile/cycles.h"
#include "tools/lbrlab/symbols/object.h"

enum branch_prediction {
    PREDICTION_UNKNOWN, /* the record has neither flag; keep it out of percentages */
    MISPREDICTED,
    PREDICTED,
    PREDICTION_STATES,
};

/* Of counts by prediction: those that say whether they were predicted, and all. */
static inline uint64_t flagged_count(const uint64_t counts[PREDICTION_STATES])
{
    return counts[MISPREDICTED] + counts[PREDICTED];
}

static inline uint64_t total_count(const uint64_t counts[PREDICTION_STATES])
{
    return flagged_count(counts) + counts[PREDICTION_UNKNOWN];
}

/* One pair of places, in whichever process. There is one for each pair, so pointers can be compared. */
struct flow_branch {
    struct place from, to;
    enum lbrlab_class branch_class; /* as recorded, or else from the code */
    bool backward;                  /* TO is not above FROM */
    bool crosses_4k, crosses_2m;    /* at run time, when first seen. As in perf, at most one is set */
    /* The rest is zero until recording_flow has run. */
    uint64_t counts[PREDICTION_STATES];
    uint64_t aborts, in_transaction;
    struct cycle_tally cycles; /* since the record before, so those of the block that ends at FROM */
};

static inline uint64_t flow_branch_count(const struct flow_branch *branch)
{
    return total_count(branch->counts);
}

/* Straight-line code from one record's TO to the next one's FROM, both inclusive. */
struct flow_block {
    struct place start, end;
    uint32_t instructions; /* 0 if the code is not known */
    /* The rest is zero until recording_flow has run. */
    uint64_t counts[PREDICTION_STATES];           /* by the flag of the branch that ends it */
    uint64_t timed, cycles;                       /* how many runs had a cycle count, and the sum */
    uint64_t timed_after_miss, cycles_after_miss; /* the part of those that a mispredicted branch led into */
};

static inline uint64_t flow_block_count(const struct flow_block *block)
{
    return total_count(block->counts);
}

/* Where samples fell. */
struct flow_hit {
    struct place ip;
    uint64_t samples, period;
};

struct flow {
    const struct flow_branch **branches; /* by FROM, then TO, in the order of place_compare */
    size_t branch_count;
    const struct flow_block **blocks; /* by start, then end */
    size_t block_count;
    const struct flow_hit **hits; /* by place */
    size_t hit_count;
    uint64_t samples, period, records;
    uint64_t counts[PREDICTION_STATES];
    uint64_t cycles; /* of all records; 0 if the recording has none */
};

#endif
