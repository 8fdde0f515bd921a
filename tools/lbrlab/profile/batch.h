/*
 * Holds a few stacks back, so that those of the same code can be weighed together.
 *
 * A stack's span is itself a matter of luck. One with a mispredict or a long path more is longer, and weighs less, so
 * weighed one by one such things come out up to a fifth too rare. Stacks that cover the same addresses, with spans of
 * much the same size, therefore share their mean span. Those of a slow phase still differ from those of a fast one.
 *
 * A batch is also what passes between threads. The caller's finds the branches, a second their blocks, and a third
 * weighs and receives the stacks. Each keeps the order of the file, so the results do not depend on timing.
 */
#ifndef TOOLS_PROFILE_BATCH_H
#define TOOLS_PROFILE_BATCH_H

#include "tools/lbrlab/common/relay.h"
#include "tools/lbrlab/profile/weighting.h"

struct weighed_stack {
    struct perf_stack stack; /* its entries are gone */
    const char *thread_name;
    struct flow_hit *hit;
    const struct graph_record *records;
    size_t count;
    struct stack_weight weight;
    bool fell_in_selection; /* in one of the files that were asked for, if any were */
    bool fell_past_start;   /* of the block that its newest record leads to */
    bool is_cold;           /* its counts are unlikely to be in the CPU's caches */
    uint64_t extent;        /* private: a hash of the lowest and the highest FROM, or 0 if it is weighed alone */
};

/* `take` gets the stacks in the order in which they were added. */
struct weighed_receiver {
    void (*take)(void *context, const struct weighed_stack *weighed);
    void *context;
    /* On a thread of its own. Then it may only read the facts and what it is given, and add to their counts. */
    bool in_parallel;
};

struct stack_batcher {
    struct flow_graph *graph;
    struct weighed_receiver receiver;
    struct relay *relay;
    struct stack_batch *batch; /* the one that is being filled */
};

void batcher_start(struct stack_batcher *batcher, struct flow_graph *graph, struct weighed_receiver receiver);
/* Takes the entries from `first` on. Returns how many of them are records, and not dropped as empty. */
size_t batcher_add(struct stack_batcher *batcher, const struct address_space *space, const struct perf_stack *stack,
                   size_t first);
/* Returns when the receiver has had every stack. */
void batcher_finish(struct stack_batcher *batcher);

#endif
