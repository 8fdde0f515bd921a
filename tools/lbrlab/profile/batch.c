#include "tools/lbrlab/profile/batch.h"

#include <sys/param.h>

/* In a pool, sorted by span: how many times longer a span may be than the one before, and than the first. */
#define WIDEST_STEP 1.5
#define WIDEST_POOL 3.0

enum { BATCH_STACKS = 64 };

struct stack_batch {
    size_t count, record_count;
    struct weighed_stack stacks[BATCH_STACKS];
    struct graph_record records[RECORDS_AT_ONCE + RECORDS_FAR_AHEAD];
};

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

static void find_blocks(void *context, void *item)
{
    const struct stack_batcher *batcher = context;
    struct stack_batch *batch = item;

    graph_find_blocks(batcher->graph, batch->records, batch->record_count);
}

static void weigh_batch(void *context, void *item)
{
    const struct stack_batcher *batcher = context;
    const struct recording_facts *facts = &batcher->graph->source->facts;
    const struct weighed_receiver receiver = batcher->receiver;
    struct stack_batch *batch = item;
    const struct weighed_stack *const end = batch->stacks + batch->count;

    for (struct weighed_stack *weighed = batch->stacks; weighed < end; weighed++) {
        __builtin_prefetch(&weighed->hit->samples);
        weighed->weight = weigh_stack(facts, &weighed->stack, weighed->records, weighed->count);
        if (weighed->weight.span == 0 || weighed->stack.period == 0)
            weighed->extent = 0;
    }
    for (struct weighed_stack *weighed = batch->stacks; weighed < end; weighed++) {
        if (weighed->extent != 0)
            weigh_together(weighed, end);
        receiver.take(receiver.context, weighed);
    }
    batch->count = batch->record_count = 0;
}

void batcher_start(struct stack_batcher *batcher, struct flow_graph *graph, struct weighed_receiver receiver)
{
    *batcher = (struct stack_batcher){.graph = graph, .receiver = receiver};
    batcher->relay = relay_start((struct relay_plan){
        .item_size = sizeof(struct stack_batch),
        .stages = {find_blocks, weigh_batch},
        .context = batcher,
        .in_parallel = receiver.in_parallel,
    });
    batcher->batch = relay_item(batcher->relay);
}

static void pass_batch(struct stack_batcher *batcher)
{
    relay_pass(batcher->relay);
    batcher->batch = relay_item(batcher->relay);
}

size_t batcher_add(struct stack_batcher *batcher, const struct address_space *space, const struct perf_stack *stack,
                   size_t first)
{
    if (batcher->batch->count == BATCH_STACKS || batcher->batch->record_count + stack->count > RECORDS_AT_ONCE)
        pass_batch(batcher);

    const struct selection *selection = &batcher->graph->source->options.selection;
    struct stack_batch *batch = batcher->batch;
    struct weighed_stack *weighed = &batch->stacks[batch->count++];
    struct graph_record *records = batch->records + batch->record_count;
    const size_t count = graph_find_records(batcher->graph, space, stack, first, records);

    weighed->stack = *stack;
    weighed->stack.entries = NULL;
    weighed->thread_name = thread_name_of(batcher->graph->source, stack);
    weighed->hit = graph_find_hit(batcher->graph, space, stack->ip);
    weighed->records = records;
    weighed->count = count;
    weighed->fell_in_selection = selection->dsos.count == 0 || selects_object(selection, weighed->hit->ip.object);
    weighed->fell_past_start = count > 0 && stack->ip != stack->entries[first].to;
    weighed->is_cold = graph_outgrows_caches(batcher->graph);
    weighed->extent = has_span(batcher->graph->source->facts.event_kind) ? extent_of(stack) : 0;
    batch->record_count += count;
    return count;
}

void batcher_finish(struct stack_batcher *batcher)
{
    pass_batch(batcher);
    relay_finish(batcher->relay);
}
