/* The inner loop of every aggregate view: adds stacks to their branches, blocks and processes. */
#ifndef TOOLS_PROFILE_COUNTING_H
#define TOOLS_PROFILE_COUNTING_H

#include "tools/lbrlab/profile/batch.h"

/*
 * How much a sum over samples owes to chance. Samples come at even steps, so a program's long phases add nothing to
 * that, and it is judged by the differences between neighbours.
 */
struct sum_scatter {
    double latest, squares;
};

/* It is written for each stack, so it shares no cache line with what the other thread uses. */
struct record_counter {
    _Alignas(CACHE_LINE) struct flow_graph *graph;
    const struct stack_source *source;
    struct key_map processes;
    struct flow_process *latest_process;
    uint64_t samples;
    double period, doubt;
    struct sum_scatter taken, mispredicted;
};

/* A graph can be counted only once. Clear `processes` when the flow is no longer needed. */
struct record_counter counter_of(struct flow_graph *graph);

/* A weighed_receiver's function, whose context is a record_counter. */
void counter_add(void *context, const struct weighed_stack *weighed);

#endif
