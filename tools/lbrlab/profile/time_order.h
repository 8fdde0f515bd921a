/*
 * Puts the stacks of a perf.data in order of time. perf writes the buffer of one CPU after that of another, so a stack
 * is held until the survey shows that no earlier one is still to come. Whenever those that are held fill
 * an allowance of memory, they go to a nameless file as a sorted run, of which only the first stays in memory.
 */
#ifndef TOOLS_PROFILE_TIME_ORDER_H
#define TOOLS_PROFILE_TIME_ORDER_H

#include "tools/lbrlab/perfdata/file.h"

/* Zero it, and set `file` and `receiver`. */
struct time_order {
    struct perf_file *file;
    const struct stack_receiver *receiver;
    struct held_stack *heap; /* a binary heap, with the earliest first */
    size_t count;
    size_t bytes;      /* of the stacks in memory that head no run */
    bool cannot_spill; /* then memory has to do */
};

/* A stack_receiver's function, whose context is a time_order. */
void time_order_take(void *context, const struct perf_stack *stack);
/* Hands on what is still held. */
void time_order_finish(struct time_order *order);

#endif
