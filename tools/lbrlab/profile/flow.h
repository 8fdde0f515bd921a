/*
 * Where control went, added up over a recording.
 *
 * A count says what the records hold. A weight says what the whole run did, as far as that can be told from them: see
 * weighting.h. Where it cannot, each record weighs 1.
 */
#ifndef TOOLS_PROFILE_FLOW_H
#define TOOLS_PROFILE_FLOW_H

#include "lib/lbrlab.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/profile/cycles.h"
#include "tools/lbrlab/symbols/object.h"

/* Some counts have 32 bits. */
#define FLOW_MAX_RECORDS UINT32_MAX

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

/* Of one branch or many. */
struct flow_weights {
    double cycles; /* of the blocks that end there */
    double lost;   /* the cycles that its mispredicts added to the blocks after it */
    double taken[PREDICTION_STATES];
};

static inline double flagged_weight(const struct flow_weights *weights)
{
    return weights->taken[MISPREDICTED] + weights->taken[PREDICTED];
}

static inline double total_weight(const struct flow_weights *weights)
{
    return flagged_weight(weights) + weights->taken[PREDICTION_UNKNOWN];
}

static inline void add_weights(struct flow_weights *sum, const struct flow_weights *more)
{
    for (size_t state = 0; state < PREDICTION_STATES; state++)
        sum->taken[state] += more->taken[state];
    sum->cycles += more->cycles;
    sum->lost += more->lost;
}

enum { SHORTLIST_BLOCKS = 8 };

/* Private to graph.c: the first few blocks that end at a branch. */
struct block_shortlist {
    uint16_t tags[SHORTLIST_BLOCKS]; /* a block's length plus 1; or 0 */
    uint32_t numbers[SHORTLIST_BLOCKS];
};

/*
 * One pair of places, in whichever process. There is one for each pair, so pointers can be compared. The thread that
 * finds a record reads one cache line of it, at `blocks`. The one that counts mostly writes just the next, which holds
 * `weights.taken` and the start of the tally.
 */
struct flow_branch {
    struct place from, to;
    enum lbrlab_class branch_class : 8;  /* as recorded, or else from the code */
    bool backward : 1;                   /* TO is not above FROM */
    bool crosses_4k : 1, crosses_2m : 1; /* at run time, when first seen. As in perf, at most one is set */
    bool is_selected : 1;                /* FROM is in one of the files that were asked for, if any were */
    /* The rest is zero until recording_flow has run. */
    uint32_t aborts, in_transaction;
    uint32_t without_block; /* records with none before them */
    struct block_shortlist blocks;
    struct flow_weights weights;
    struct cycle_tally cycles;
    uint64_t counts[PREDICTION_STATES];
    double period_after; /* of the samples whose newest record it is, but for those right at TO, which may be skid */
};

static inline uint64_t flow_branch_count(const struct flow_branch *branch)
{
    return total_count(branch->counts);
}

/* How many times the branch was recorded for each time that a block ended at it; a stack's oldest record ends none. */
static inline double flow_branch_records_per_block(const struct flow_branch *branch)
{
    return ratio_of(flow_branch_count(branch), flow_branch_count(branch) - branch->without_block);
}

/*
 * Straight-line code from one record's TO to the next one's FROM, both inclusive. A program has several times as many
 * blocks as branches, so a block is kept to one cache line.
 */
struct flow_block {
    const struct flow_branch *last; /* a branch from its end */
    uint32_t length;                /* in bytes, from its start to its end */
    uint32_t instructions;          /* 0 if the code is not known */
    uint32_t branches : 31;         /* how many of those are branches, taken or not */
    uint32_t is_possible : 1;       /* a flow lists only such */
    /* The rest is zero until recording_flow has run. */
    uint32_t counts[PREDICTION_STATES]; /* by the flag of the branch that ends it */
    uint32_t timed, timed_after_miss;   /* the runs with a cycle count; those that a mispredicted branch led into */
    uint64_t cycles, cycles_after_miss; /* the sums of both */
    double weight;                      /* of its cycles; if the recording has none, of its runs */
};

static inline uint64_t flow_block_count(const struct flow_block *block)
{
    return (uint64_t)block->counts[PREDICTION_UNKNOWN] + block->counts[MISPREDICTED] + block->counts[PREDICTED];
}

static inline const struct place *flow_block_end(const struct flow_block *block)
{
    return &block->last->from;
}

static inline uint64_t flow_block_start_address(const struct flow_block *block)
{
    return block->last->from.address - block->length;
}

static inline struct place flow_block_start(const struct flow_block *block)
{
    return object_place(block->last->from.object, flow_block_start_address(block));
}

/* Where samples fell. */
struct flow_hit {
    struct place ip;
    uint64_t samples, period;
};

/* The threads of one process that have one name. */
struct flow_process {
    const char *name; /* untrusted */
    uint32_t pid;
    uint64_t samples, period;
    uint64_t counts[PREDICTION_STATES];
    struct flow_weights weights; /* only `taken` */
};

/* Whether the weights are estimates of the whole run, and if not, why each record weighs 1. */
enum weighting {
    WEIGHTED,
    UNWEIGHTED_RAW,
    UNWEIGHTED_FILTERED,    /* not every taken branch was recorded */
    UNWEIGHTED_EVENT,       /* a stack does not show how many of the sampled events it spans */
    UNWEIGHTED_NO_CYCLES,   /* it would, but for the lack of cycle counts */
    UNWEIGHTED_NO_CODE,     /* ... or of the code */
    UNWEIGHTED_LONG_BLOCKS, /* many samples fell in blocks that are too long to show in their stacks */
};

struct flow {
    const struct flow_branch **branches; /* by FROM, then TO, in the order of place_compare */
    size_t branch_count;
    const struct flow_block **blocks; /* in no order */
    size_t block_count;
    const struct flow_hit **hits; /* by place */
    size_t hit_count;
    const struct flow_process **processes; /* the greatest period first */
    size_t process_count;
    uint64_t samples, period, records;
    uint64_t counts[PREDICTION_STATES];
    uint64_t cycles; /* of all records; 0 if the recording has none */
    enum weighting weighting;
    struct flow_weights weights;
    /* If WEIGHTED: how far chance may have moved the total weight, and that of the mispredicts, 19 times in 20. */
    double taken_margin, mispredicted_margin;
};

/* Whether there is a branch at the second index, with the same FROM as that at the first. */
static inline bool flow_shares_from(const struct flow *flow, size_t index, size_t other)
{
    return other < flow->branch_count && flow->branches[index]->from.address == flow->branches[other]->from.address &&
           flow->branches[index]->from.object == flow->branches[other]->from.object;
}

/* Samples favour slow code, so cycles can be shown as shares only if that is undone, or if perf's sums are wanted. */
static inline bool flow_has_cycle_shares(const struct flow *flow)
{
    return flow->cycles > 0 && (flow->weighting == WEIGHTED || flow->weighting == UNWEIGHTED_RAW);
}

#endif
