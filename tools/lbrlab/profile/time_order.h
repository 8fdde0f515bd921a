/* Puts stacks in order of time, as far as a window of fixed size allows. */
#ifndef TOOLS_PROFILE_TIME_ORDER_H
#define TOOLS_PROFILE_TIME_ORDER_H

#include "tools/lbrlab/perfdata/stack.h"

/* Zero it, and set `receiver`. */
struct time_order {
    const struct stack_receiver *receiver;
    struct held_stack **heap; /* a binary heap, with the earliest first */
    size_t count, bytes;
    uint64_t arrivals;
};

/* A stack_receiver's function, whose context is a time_order. */
void time_order_take(void *context, const struct perf_stack *stack);
/* Hands on what is still held. */
void time_order_finish(struct time_order *order);

#endif
