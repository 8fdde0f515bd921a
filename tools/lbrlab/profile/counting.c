/*
 * In most recordings nearly all records belong to a few thousand edges, and have small cycle counts. An edge that has
 * been seen often becomes hot: it gets an array with a counter for each cycle count and each combination of prediction
 * flags. Such a record then costs one look-up and one increment, and the counters are added to their branches and
 * blocks at the end. All other records are collected in batches, whose memory is prefetched before they are added.
 */
#include "tools/lbrlab/profile/counting.h"

#include <stdlib.h>

#include "tools/lbrlab/common/memory.h"

enum {
    BATCH_SIZE = 32,
    CACHED_EDGES = 8192, /* about as many as the second-level cache holds */
    MAX_HOT_EDGES = 4096,
    HOT_AFTER = 64,
    HOT_CYCLES = 64,
    AFTER_MISS = 1 << 2, /* in a counter's state, above the record's own two flags */
    PREDICTION_FLAGS = ENTRY_MISPREDICTED | ENTRY_PREDICTED,
    UNUSUAL_FLAGS = ENTRY_IN_TRANSACTION | ENTRY_ABORTED | (UINT16_MAX - (HOT_CYCLES - 1)) << ENTRY_CYCLES_SHIFT,
    HOT_STATES = 8,
};

struct hot_edge {
    struct flow_branch *branch;
    struct flow_block *block;
    bool is_impossible;
    uint16_t counters[HOT_CYCLES * HOT_STATES];
};

struct found_record {
    struct flow_branch *branch;
    struct flow_block *block;
    uint32_t flags;
    bool after_miss;
};

static void add_records(const struct found_record *record, uint32_t count)
{
    struct flow_branch *branch = record->branch;
    struct flow_block *block = record->block;
    const enum branch_prediction prediction = prediction_of(record->flags);
    const uint16_t cycles = cycles_of(record->flags);

    branch->counts[prediction] += count;
    branch->in_transaction += record->flags & ENTRY_IN_TRANSACTION ? count : 0;
    branch->aborts += record->flags & ENTRY_ABORTED ? count : 0;
    if (block != NULL)
        block->counts[prediction] += count;
    if (cycles == 0)
        return;
    cycle_tally_add(&branch->cycles, cycles, prediction == MISPREDICTED, count);
    if (block == NULL)
        return;
    block->timed += count;
    block->cycles += (uint64_t)count * cycles;
    block->timed_after_miss += (uint64_t)count * record->after_miss;
    block->cycles_after_miss += (uint64_t)count * record->after_miss * cycles;
}

static void flush_counter(struct record_counter *counter, struct hot_edge *hot, size_t number)
{
    const size_t state = number / HOT_CYCLES;
    const uint32_t flags = (uint32_t)(number % HOT_CYCLES << ENTRY_CYCLES_SHIFT | (state & PREDICTION_FLAGS));

    add_records(
        &(struct found_record){
            .branch = hot->branch, .block = hot->block, .flags = flags, .after_miss = state & AFTER_MISS},
        hot->counters[number]);
    counter->left_out->impossible_blocks += hot->is_impossible ? hot->counters[number] : 0;
    hot->counters[number] = 0;
}

static void count_use_of_edge(struct record_counter *counter, struct graph_edge *edge)
{
    if (++edge->uses != HOT_AFTER || counter->hot_count == MAX_HOT_EDGES)
        return;
    if (counter->hot == NULL)
        counter->hot = allocate(MAX_HOT_EDGES, sizeof *counter->hot);

    struct hot_edge *hot = &counter->hot[counter->hot_count++];

    hot->branch = edge->branch;
    hot->block = edge->block;
    hot->is_impossible = edge->block == NULL && edge->start != 0;
    edge->hot_number = counter->hot_count;
}

/* Where the tables outgrow the caches, it is much faster to wait for a whole batch at once. */
static void fetch_edges(const struct flow_graph *graph, const struct address_space *space,
                        const struct perf_stack *stack, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++) {
        const size_t slot = graph_edge_hash(space, &stack->entries[i], older_than(stack, i)->to) & graph->edge_mask;

        __builtin_prefetch(&graph->edges[slot]);
        __builtin_prefetch(&graph->edges[slot + 1]);
    }
}

static void add_batch(const struct found_record *found, size_t count)
{
    for (const struct found_record *record = found; record < found + count; record++) {
        __builtin_prefetch(record->branch->counts);
        __builtin_prefetch(&record->branch->cycles.mask);
        if (record->block != NULL) {
            __builtin_prefetch(record->block->counts);
            __builtin_prefetch(&record->block->cycles_after_miss);
        }
    }
    for (const struct found_record *record = found; record < found + count; record++)
        __builtin_prefetch(record->branch->cycles.cells);
    for (const struct found_record *record = found; record < found + count; record++)
        add_records(record, 1);
}

static inline bool follows_miss(const struct perf_entry *older)
{
    return (older->flags & PREDICTION_FLAGS) == ENTRY_MISPREDICTED;
}

static inline size_t counter_number(const struct perf_entry *entry, const struct perf_entry *older)
{
    return ((entry->flags & PREDICTION_FLAGS) + (size_t)follows_miss(older) * AFTER_MISS) * HOT_CYCLES +
           cycles_of(entry->flags);
}

/* Counts entries while each needs only its increment, and returns the first that needs more. */
static __attribute__((noinline)) size_t count_hot_run(const struct record_counter *counter,
                                                      const struct address_space *space, const struct perf_stack *stack,
                                                      size_t first, size_t end)
{
    const struct graph_edge *const edges = counter->graph->edges;
    const size_t mask = counter->graph->edge_mask;
    const struct perf_entry *entry = stack->entries + first;
    const struct perf_entry *const stop = stack->entries + (end < stack->count ? end : end - 1);
    struct hot_edge *const hot = counter->hot;

    for (; entry < stop; entry++) {
        const uint64_t flags = entry->flags, start = entry[1].to;
        const struct graph_edge *edge = &edges[graph_edge_hash(space, entry, start) & mask];

        /* The CPU's own prefetcher stops at each page. The input is read once, so it need not stay in the caches. */
        __builtin_prefetch((const void *)((uintptr_t)entry + READ_AHEAD), 0, 0);
        if (!graph_edge_matches(edge, space, entry, start) || edge->hot_number == 0 || flags & UNUSUAL_FLAGS)
            break;

        uint16_t *count = &hot[edge->hot_number - 1].counters[counter_number(entry, entry + 1)];

        if (*count == UINT16_MAX)
            break;
        ++*count;
    }
    return (size_t)(entry - stack->entries);
}

/* False if there is nothing left to add. */
static bool find_record(struct record_counter *counter, const struct address_space *space,
                        const struct perf_stack *stack, size_t index, struct found_record *found)
{
    const struct perf_entry *entry = &stack->entries[index], *older = older_than(stack, index);

    if (is_dropped_as_empty(counter->graph, entry)) {
        counter->left_out->empty_entries++;
        return false;
    }

    struct graph_edge *edge = graph_find_edge(counter->graph, space, stack, index);

    if (edge->hot_number != 0 && !(entry->flags & UNUSUAL_FLAGS)) {
        struct hot_edge *hot = &counter->hot[edge->hot_number - 1];
        const size_t number = counter_number(entry, older);

        if (hot->counters[number] == UINT16_MAX)
            flush_counter(counter, hot, number);
        hot->counters[number]++;
        return false;
    }
    if (edge->hot_number == 0)
        count_use_of_edge(counter, edge);
    if (edge->block == NULL && older->to != 0)
        counter->left_out->impossible_blocks++;
    *found = (struct found_record){.branch = edge->branch,
                                   .block = edge->block,
                                   .flags = (uint32_t)entry->flags,
                                   .after_miss = follows_miss(older)};
    return true;
}

void counter_add(struct record_counter *counter, const struct address_space *space, const struct perf_stack *stack,
                 size_t first)
{
    struct found_record found[BATCH_SIZE];

    while (first < stack->count) {
        const size_t end = first + BATCH_SIZE < stack->count ? first + BATCH_SIZE : stack->count;
        size_t count = 0;

        if (counter->graph->edge_count > CACHED_EDGES)
            fetch_edges(counter->graph, space, stack, first, end);
        while (first < end && (first = count_hot_run(counter, space, stack, first, end)) < end)
            count += find_record(counter, space, stack, first++, &found[count]);
        add_batch(found, count);
    }
}

void counter_finish(struct record_counter *counter)
{
    for (size_t i = 0; i < counter->hot_count; i++) {
        for (size_t number = 0; number < COUNT_OF(counter->hot[i].counters); number++) {
            if (counter->hot[i].counters[number] > 0)
                flush_counter(counter, &counter->hot[i], number);
        }
    }
    free(counter->hot);
    counter->hot = NULL;
    counter->hot_count = 0;
}
