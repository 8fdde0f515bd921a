/*
 * Holds a few stacks back, so that those of the same code can be weighed together.
 *
 * A stack's span is itself a matter of luck. One with a mispredict or a long path more is longer, and weighs less, so
 * weighed one by one such things come out up to a fifth too rare. Stacks that cover the same addresses, with spans of
 * much the same size, therefore share their mean span. Those of a slow phase still differ from those of a fast one.
 */
#ifndef TOOLS_PROFILE_BATCH_H
#define TOOLS_PROFILE_BATCH_H

#include "tools/lbrlab/profile/weighting.h"

enum { BATCH_STACKS = 64 };

struct weighed_stack {
    struct perf_stack stack; /* its entries are gone */
    struct flow_hit *hit;
    const struct graph_record *records;
    size_t count;
    struct stack_weight weight;
    bool fell_past_start; /* of the block that its newest record leads to */
    uint64_t extent;      /* private: a hash of the lowest and the highest FROM, or 0 if it is weighed alone */
};

/* Zero it, and set the first three. `take` gets the stacks in the order in which they were added. */
struct stack_batch {
    struct flow_graph *graph;
    void (*take)(void *context, const struct weighed_stack *weighed);
    void *context;
    size_t count, record_count;
    struct weighed_stack stacks[BATCH_STACKS];
    struct graph_record records[2 * PERF_MAX_ENTRIES];
};

/* Takes the entries from `first` on. Returns how many of them are records, and not dropped as empty. */
size_t batch_add(struct stack_batch *batch, const struct address_space *space, const struct perf_stack *stack,
                 size_t first);
/* Hands on what is still held. */
void batch_flush(struct stack_batch *batch);

#endif
