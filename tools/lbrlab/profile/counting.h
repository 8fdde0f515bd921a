/* The inner loop of every aggregate view: adds stacks to their branches, blocks and processes. */
#ifndef TOOLS_PROFILE_COUNTING_H
#define TOOLS_PROFILE_COUNTING_H

#include "tools/lbrlab/profile/graph.h"

/*
 * How much a sum over samples owes to chance. Samples come at even steps, so a program's long phases add nothing to
 * that, and it is judged by the differences between neighbours.
 */
struct sum_scatter {
    double latest, squares;
};

struct record_counter {
    struct flow_graph *graph;
    struct key_map processes;
    struct flow_process *latest_process;
    uint64_t samples;
    double period, doubt;
    struct sum_scatter taken, mispredicted;
};

/* A graph can be counted only once. Clear `processes` when the flow is no longer needed. */
struct record_counter counter_of(struct flow_graph *graph);

void counter_add(struct record_counter *counter, const struct address_space *space, const struct perf_stack *stack,
                 const struct graph_record *records, size_t count);

#endif
