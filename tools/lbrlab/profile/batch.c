#include "tools/lbrlab/profile/batch.h"

#include <sys/param.h>

/* In a pool, sorted by span: how many times longer a span may be than the one before, and than the first. */
#define WIDEST_STEP 1.5
#define WIDEST_POOL 3.0

/* An empty entry is 0, and wraps out of the way. */
static uint64_t extent_of(const struct perf_stack *stack)
{
    uint64_t lowest = UINT64_MAX, highest = 0;

    for (const struct perf_entry *entry = stack->entries; entry < stack->entries + stack->count; entry++) {
        lowest = MIN(lowest, entry->from - 1);
        highest = MAX(highest, entry->from);
    }
    return hash_word(hash_word(hash_word(stack->pid, lowest), highest), stack->count) | 1;
}

/* A mispredict draws samples to itself by the cycles that it costs, so its weight keeps the stack's own penalty. */
static void share_span(struct weighed_stack *const *pool, size_t count)
{
    double period = 0, span = 0, penalty = 0;

    for (size_t i = 0; i < count; i++) {
        period += (double)pool[i]->stack.period;
        span += (double)pool[i]->stack.period * pool[i]->weight.span;
        penalty += (double)pool[i]->stack.period * pool[i]->weight.penalty;
    }
    span /= period;
    penalty /= period;
    for (size_t i = 0; i < count; i++) {
        struct stack_weight *weight = &pool[i]->weight;

        weight->each[PREDICTED] = weight->each[PREDICTION_UNKNOWN] = (double)pool[i]->stack.period / span;
        weight->each[MISPREDICTED] =
            (double)pool[i]->stack.period / MAX(span - penalty + weight->penalty, span / WIDEST_POOL);
    }
}

/* Takes every stack with the extent of the first. There are few, so they are sorted as they come. */
static void weigh_together(struct weighed_stack *first, const struct weighed_stack *end)
{
    const uint64_t extent = first->extent;
    struct weighed_stack *sorted[BATCH_STACKS];
    size_t count = 0;

    for (struct weighed_stack *weighed = first; weighed < end; weighed++) {
        if (weighed->extent != extent)
            continue;

        size_t place = count++;

        for (; place > 0 && sorted[place - 1]->weight.span > weighed->weight.span; place--)
            sorted[place] = sorted[place - 1];
        sorted[place] = weighed;
        weighed->extent = 0;
    }
    for (size_t start = 0, next = 1; next <= count && count > 1; next++) {
        if (next < count && sorted[next]->weight.span <= WIDEST_STEP * sorted[next - 1]->weight.span &&
            sorted[next]->weight.span <= WIDEST_POOL * sorted[start]->weight.span)
            continue;
        share_span(sorted + start, next - start);
        start = next;
    }
}

void batch_flush(struct stack_batch *batch)
{
    for (struct weighed_stack *weighed = batch->stacks; weighed < batch->stacks + batch->count; weighed++) {
        if (weighed->extent != 0)
            weigh_together(weighed, batch->stacks + batch->count);
        batch->take(batch->context, weighed);
    }
    batch->count = batch->record_count = 0;
}

size_t batch_add(struct stack_batch *batch, const struct address_space *space, const struct perf_stack *stack,
                 size_t first)
{
    if (batch->count == BATCH_STACKS || batch->record_count + stack->count > COUNT_OF(batch->records))
        batch_flush(batch);

    struct weighed_stack *weighed = &batch->stacks[batch->count++];
    struct graph_record *records = batch->records + batch->record_count;

    weighed->stack = *stack;
    weighed->stack.entries = NULL;
    weighed->records = records;
    weighed->count = graph_find_records(batch->graph, space, stack, first, records);
    weighed->hit = graph_find_hit(batch->graph, space, stack->ip);
    weighed->weight = weigh_stack(&batch->graph->source->facts, stack, records, weighed->count);
    weighed->fell_past_start = weighed->count > 0 && stack->ip != stack->entries[first].to;
    weighed->extent = weighed->weight.span > 0 && stack->period > 0 ? extent_of(stack) : 0;
    batch->record_count += weighed->count;
    return weighed->count;
}
