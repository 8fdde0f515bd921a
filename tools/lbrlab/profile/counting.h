/* The inner loop of every aggregate view: adds records to their branches and blocks. */
#ifndef TOOLS_PROFILE_COUNTING_H
#define TOOLS_PROFILE_COUNTING_H

#include "tools/lbrlab/profile/graph.h"

/* How many bytes of the input are prefetched. */
enum { READ_AHEAD = 2048 };

_Static_assert((int)MISPREDICTED == (int)ENTRY_MISPREDICTED && (int)PREDICTED == (int)ENTRY_PREDICTED,
               "prediction_of relies on it");

/* As in perf, "predicted" wins if both flags are set. */
static inline enum branch_prediction prediction_of(uint64_t flags)
{
    return (enum branch_prediction)((flags & (ENTRY_PREDICTED | ENTRY_MISPREDICTED)) & ~(flags >> 1 & 1));
}

static inline bool is_dropped_as_empty(const struct flow_graph *graph, const struct perf_entry *entry)
{
    return (entry->from | entry->to) == 0 && !graph->raw;
}

/* Zero it, and set the first two. A graph can be counted only once. */
struct record_counter {
    struct flow_graph *graph;
    struct omissions *left_out;
    struct hot_edge *hot;
    uint32_t hot_count;
};

/* Takes the entries from `first` on. The graph's counts are whole only after counter_finish. */
void counter_add(struct record_counter *counter, const struct address_space *space, const struct perf_stack *stack,
                 size_t first);
void counter_finish(struct record_counter *counter);

#endif
