#include "tools/lbrlab/profile/totals.h"

#include <math.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/profile/place_order.h"
#include "tools/lbrlab/profile/weighting.h"

/* A branch that is not the first from its place. */
struct later_branch {
    const struct flow_branch *branch, *first;
};

/* Branches and hits both start with the place by which they are sorted. The caller frees the array. */
static void *list_by_place(const struct key_map *map, bool (*is_wanted)(const void *), size_t *count)
{
    struct placed_item *placed = allocate(map->count, sizeof *placed);

    *count = 0;
    for (size_t i = 0; i < map->count; i++) {
        const struct place *place = key_map_item(map, i);

        if (is_wanted(place))
            placed[(*count)++] =
                (struct placed_item){.object = place->object, .address = place->address, .item = place};
    }
    sort_by_place(placed, *count);

    const void **items = allocate(*count, sizeof *items);

    for (size_t i = 0; i < *count; i++)
        items[i] = placed[i].item;
    free(placed);
    return items;
}

static bool is_counted_hit(const void *hit)
{
    return ((const struct flow_hit *)hit)->samples > 0;
}

static bool is_counted_branch(const void *item)
{
    const struct flow_branch *branch = item;

    return branch->is_selected && flow_branch_count(branch) > 0;
}

static int compare_targets(const void *left, const void *right)
{
    return place_compare(&(*(const struct flow_branch *const *)left)->to,
                         &(*(const struct flow_branch *const *)right)->to);
}

static void list_branches(struct flow *flow, const struct flow_graph *graph, struct key_map *later_branches)
{
    flow->branches = list_by_place(&graph->branches, is_counted_branch, &flow->branch_count);
    for (size_t first = 0, count; first < flow->branch_count; first += count) {
        for (count = 1; flow_shares_from(flow, first, first + count);)
            count++;
        if (count > 1)
            sort_array(&flow->branches[first], count, sizeof(struct flow_branch *), compare_targets);
        for (size_t i = first + 1; i < first + count; i++) {
            struct later_branch *later = key_map_get(later_branches, &flow->branches[i], NULL);

            later->first = flow->branches[first];
        }
    }
}

bool branch_miss_cost(const struct flow_branch *branch, uint32_t *cycles)
{
    const uint32_t missed = cycle_tally_median(&branch->cycles, CYCLES_NEXT_AFTER_MISS);
    const uint32_t usual = missed > 0 ? cycle_tally_median(&branch->cycles, CYCLES_NEXT) : 0;

    *cycles = usual > 0 && missed > usual ? missed - usual : 0;
    return usual > 0;
}

/* A branch without a cost of its own, as one that is never predicted, is charged the mean of the others. */
static void weigh_branches(struct flow *flow, struct flow_graph *graph)
{
    struct flow_branch **without_cost = NULL;
    size_t count = 0;
    double lost = 0, misses = 0;

    for (size_t i = 0; i < graph->branches.count; i++) {
        struct flow_branch *branch = key_map_item(&graph->branches, i);
        const uint64_t cycles = cycle_tally_sum(&branch->cycles);
        uint32_t cost;

        flow->cycles += branch->is_selected ? cycles : 0;
        if (flow->weighting != WEIGHTED) {
            for (size_t state = 0; state < PREDICTION_STATES; state++)
                branch->weights.taken[state] = (double)branch->counts[state];
            branch->weights.cycles = (double)cycles;
        }
        if (branch->counts[MISPREDICTED] == 0)
            continue;
        if (!branch_miss_cost(branch, &cost)) {
            APPEND(without_cost, count, branch);
            continue;
        }
        branch->weights.lost = branch->weights.taken[MISPREDICTED] * cost;
        lost += branch->weights.lost;
        misses += branch->weights.taken[MISPREDICTED];
    }
    for (size_t i = 0; i < count && misses > 0; i++)
        without_cost[i]->weights.lost = without_cost[i]->weights.taken[MISPREDICTED] * lost / misses;
    free(without_cost);
}

/* Only the views may not change it. */
static struct flow_branch *last_branch_of(const struct flow_block *block)
{
    return (struct flow_branch *)(uintptr_t)block->last;
}

static void weigh_block(const struct flow *flow, struct flow_block *block)
{
    struct flow_branch *last = last_branch_of(block);

    if (flow->weighting != WEIGHTED) {
        block->weight = (double)(flow->cycles > 0 ? block->cycles : flow_block_count(block));
    } else if (flow->cycles == 0) {
        block->weight = block_runs(block);
    } else {
        /* It also ran where it has no count of cycles, and where its end is a stack's oldest record. */
        block->weight *= ratio_of(flow_block_count(block), block->timed) * flow_branch_records_per_block(last);
        last->weights.cycles += block->weight;
    }
}

static bool is_counted_block(const struct flow_block *block)
{
    return block->is_possible && block->last->is_selected && flow_block_count(block) > 0;
}

/* Until now, a block has been counted apart for each target of its last branch. */
static void merge_block(struct flow *flow, struct flow_graph *graph, struct flow_block *block,
                        const struct flow_branch *first)
{
    bool added;
    struct flow_block *sum = graph_get_block(graph, (struct flow_branch *)(uintptr_t)first, block->length, &added);

    if (!is_counted_block(sum))
        APPEND(flow->blocks, flow->block_count, sum);
    sum->instructions = block->instructions;
    sum->branches = block->branches;
    sum->is_possible = true;
    for (size_t state = 0; state < PREDICTION_STATES; state++)
        sum->counts[state] += block->counts[state];
    sum->timed += block->timed;
    sum->timed_after_miss += block->timed_after_miss;
    sum->cycles += block->cycles;
    sum->cycles_after_miss += block->cycles_after_miss;
    sum->weight += block->weight;
    memset(block->counts, 0, sizeof block->counts);
}

/* Blocks lie in order, but their branches do not. */
static inline __attribute__((always_inline)) struct flow_block *next_block(const struct flow_graph *graph,
                                                                           size_t number)
{
    if (number + RECORDS_AHEAD < graph->block_count) {
        const struct flow_branch *later = graph_block(graph, number + RECORDS_AHEAD)->last;

        __builtin_prefetch(later);
        __builtin_prefetch(&later->weights);
        __builtin_prefetch(later->counts);
    }
    return graph_block(graph, number);
}

static void list_blocks(struct flow *flow, struct flow_graph *graph, const struct key_map *later_branches)
{
    struct flow_block **parts = NULL;
    size_t part_count = 0;

    for (size_t i = 0; i < graph->block_count; i++) {
        struct flow_block *block = next_block(graph, i);

        if (!is_counted_block(block))
            continue;
        weigh_block(flow, block);
        if (key_map_find(later_branches, &block->last) != NULL)
            APPEND(parts, part_count, block);
        else
            APPEND(flow->blocks, flow->block_count, block);
    }
    for (size_t i = 0; i < part_count; i++) {
        const struct later_branch *later = key_map_find(later_branches, &parts[i]->last);

        merge_block(flow, graph, parts[i], later->first);
    }
    free(parts);
}

static int compare_processes(const void *left_item, const void *right_item)
{
    const struct flow_process *left = *(const struct flow_process *const *)left_item;
    const struct flow_process *right = *(const struct flow_process *const *)right_item;

    if (left->period != right->period)
        return compare_numbers(right->period, left->period);
    return left->pid != right->pid ? compare_numbers(left->pid, right->pid) : strcmp(left->name, right->name);
}

static void list_processes(struct flow *flow, const struct key_map *processes)
{
    struct flow_process **sorted = key_map_sorted(processes, compare_processes);

    flow->processes = allocate(processes->count, sizeof(struct flow_process *));
    for (size_t i = 0; i < processes->count; i++) {
        struct flow_process *process = sorted[i];

        for (size_t state = 0; state < PREDICTION_STATES && flow->weighting != WEIGHTED; state++)
            process->weights.taken[state] = (double)process->counts[state];
        if (process->samples > 0 || total_count(process->counts) > 0)
            flow->processes[flow->process_count++] = process;
        flow->samples += process->samples;
        flow->period += process->period;
    }
    free(sorted);
}

/* Until now, a branch has counted only the records that end no block. */
static void count_branches(struct flow_graph *graph, struct omissions *left_out)
{
    for (size_t i = 0; i < graph->branches.count; i++) {
        struct flow_branch *branch = key_map_item(&graph->branches, i);

        branch->without_block = (uint32_t)flow_branch_count(branch);
    }
    for (size_t i = 0; i < graph->block_count; i++) {
        const struct flow_block *block = next_block(graph, i);

        for (size_t state = 0; state < PREDICTION_STATES; state++)
            last_branch_of(block)->counts[state] += block->counts[state];
        left_out->impossible_blocks += block->is_possible ? 0 : flow_block_count(block);
    }
}

struct flow flow_of_counts(struct record_counter *counter, struct omissions *left_out)
{
    struct flow_graph *graph = counter->graph;
    struct key_map later_branches = KEY_MAP(struct later_branch, offsetof(struct later_branch, first));
    struct flow flow = {
        .taken_margin = 2 * sqrt(counter->taken.squares),
        .mispredicted_margin = 2 * sqrt(counter->mispredicted.squares),
    };

    graph_clear_caches(graph);
    count_branches(graph, left_out);
    flow.weighting = judge_weights(graph, counter->period, counter->doubt, counter->samples);
    flow.hits = list_by_place(&graph->hits, is_counted_hit, &flow.hit_count);
    list_processes(&flow, &counter->processes);
    list_branches(&flow, graph, &later_branches);
    weigh_branches(&flow, graph);
    list_blocks(&flow, graph, &later_branches);
    key_map_clear(&later_branches);
    for (size_t i = 0; i < flow.branch_count; i++) {
        for (size_t state = 0; state < PREDICTION_STATES; state++)
            flow.counts[state] += flow.branches[i]->counts[state];
        add_weights(&flow.weights, &flow.branches[i]->weights);
    }
    flow.records = total_count(flow.counts);
    return flow;
}

void flow_clear(struct flow *flow)
{
    free(flow->branches);
    free(flow->blocks);
    free(flow->hits);
    free(flow->processes);
}
