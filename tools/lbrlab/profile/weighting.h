/*
 * From records to estimates of the whole run.
 *
 * A sample stands for a period of its event, but its stack shows only the last few branches. Unless the event is the
 * taken branch, some code gets more samples for each branch than other code: with cycles, whatever is slow. So each
 * record of a stack weighs the period over the events that the stack spans. That is how many times such a stretch would
 * fit between two samples.
 *
 * This takes a stack to be typical of the place where its sample fell. It is not if the sample fell in a block far
 * longer than those before it, since that block is not in the stack yet. The samples show when that has mattered.
 */
#ifndef TOOLS_PROFILE_WEIGHTING_H
#define TOOLS_PROFILE_WEIGHTING_H

#include "tools/lbrlab/profile/graph.h"

/* How far an estimate may be off, and still be shown. */
enum { TOLERANCE_PERCENT = 5 };

struct stack_weight {
    double each[PREDICTION_STATES]; /* of its records; weigh_stack makes them equal */
    double doubt;                   /* how much of the period lies in blocks whose events are not known */
    double span;                    /* 0 if the weight does not come from one */
    double penalty;                 /* how much of that the records after mispredicts have above the mean */
};

static inline bool counts_time(enum event_kind event)
{
    return event == EVENT_CYCLES || event == EVENT_TIME;
}

/* Whether a stack's blocks show how many of these events it spans. */
static inline bool has_span(enum event_kind event)
{
    return counts_time(event) || event == EVENT_INSTRUCTIONS || event == EVENT_BRANCHES;
}

struct stack_weight weigh_stack(const struct recording_facts *facts, const struct perf_stack *stack,
                                const struct graph_record *records, size_t count);

/* Whether the stack is a log's, and has every branch since the sample before. */
static inline bool holds_whole_period(const struct recording_facts *facts, const struct perf_stack *stack)
{
    return facts->is_log && !stack->is_cut && stack->count < facts->log->sampling.session.depth;
}

/* Then its oldest count of cycles is cut short, unless it is a trace, where that count runs from the call. */
static inline bool times_oldest_record(const struct recording_facts *facts, const struct perf_stack *stack)
{
    return !holds_whole_period(facts, stack) || facts->log->sampling.session.method == METHOD_TRACE;
}

/* Once all is counted: whether the weights can be trusted. `period` and `doubt` are the sums over all stacks. */
enum weighting judge_weights(const struct flow_graph *graph, double period, double doubt, uint64_t samples);

/* Of a block whose branch has been counted and weighed: how often it ran. */
double block_runs(const struct flow_block *block);

/* What the shares are shares of; and if not of the whole run, why not, and what would help. */
const char *weighting_sentence(enum weighting weighting);

#endif
