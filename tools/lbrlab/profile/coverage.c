#include "tools/lbrlab/profile/coverage.h"

#include <stdlib.h>

#include "tools/lbrlab/common/array.h"

static void sort_and_sum(struct block_bounds *bounds, size_t count)
{
    sort_by_place(bounds->items, count);
    bounds->items[count] = (struct placed_item){0};
    bounds->before = allocate(count + 1, sizeof *bounds->before);
    bounds->before[0] = 0;
    for (size_t i = 0; i < count; i++)
        bounds->before[i + 1] = bounds->before[i] + flow_block_count(bounds->items[i].item);
}

struct coverage_index coverage_index_of(const struct flow *flow)
{
    struct coverage_index index = {
        .starts.items = allocate(flow->block_count + 1, sizeof *index.starts.items),
        .ends.items = allocate(flow->block_count + 1, sizeof *index.ends.items),
        .count = flow->block_count,
    };

    for (size_t i = 0; i < flow->block_count; i++) {
        const struct flow_block *block = flow->blocks[i];
        const struct place *end = flow_block_end(block);

        index.starts.items[i] = index.ends.items[i] =
            (struct placed_item){.object = end->object, .address = end->address, .item = block};
        index.starts.items[i].address = flow_block_start_address(block);
    }
    sort_and_sum(&index.starts, index.count);
    sort_and_sum(&index.ends, index.count);
    return index;
}

void coverage_index_clear(struct coverage_index *index)
{
    free(index->starts.items);
    free(index->starts.before);
    free(index->ends.items);
    free(index->ends.before);
}

static int compare_bound(const struct placed_item *bound, const struct place *place)
{
    return place_compare(&(struct place){.object = bound->object, .address = bound->address}, place);
}

static bool is_below(const void *bound, const void *place)
{
    return compare_bound(bound, place) < 0;
}

static bool is_at_or_below(const void *bound, const void *place)
{
    return compare_bound(bound, place) <= 0;
}

static size_t count_starts(const struct coverage_index *index, const struct place *place,
                           bool (*is_before)(const void *, const void *))
{
    return count_before(place, index->starts.items, index->count, sizeof *index->starts.items, is_before);
}

static uint64_t runs_started_by(const struct coverage_index *index, const struct place *place)
{
    return index->starts.before[count_starts(index, place, is_at_or_below)];
}

static void add_ending(struct coverage *coverage, const struct flow_block *block)
{
    coverage->taken += flow_block_count(block);
    coverage->predicted += block->counts[PREDICTED];
    coverage->flagged += block->counts[PREDICTED] + block->counts[MISPREDICTED];
    if (block->instructions > 0) {
        coverage->instructions += (uint64_t)block->instructions * block->timed;
        coverage->cycles += block->cycles;
    }
    if (block->instructions > 0 && block->cycles > 0) {
        coverage->weighed_instructions += block->weight * block->instructions * ratio_of(block->timed, block->cycles);
        coverage->weighed_cycles += block->weight;
    }
}

struct coverage coverage_at(const struct coverage_index *index, const struct place *place)
{
    const struct placed_item *ends = index->ends.items;
    const size_t next = count_before(place, ends, index->count, sizeof *ends, is_below);
    const uint64_t ended = index->ends.before[next], started = runs_started_by(index, place);
    struct coverage coverage = {.blocks = started - ended,
                                .entered = started - index->starts.before[count_starts(index, place, is_below)]};

    if (coverage.blocks == 0)
        return coverage;
    coverage.at_next_branch = runs_started_by(index, flow_block_end(ends[next].item)) - ended;
    for (size_t i = next; i < index->count && compare_bound(&ends[i], place) == 0; i++)
        add_ending(&coverage, ends[i].item);
    return coverage;
}

size_t coverage_next_entry(const struct coverage_index *index, const struct place *place, size_t size)
{
    const struct placed_item *next = &index->starts.items[count_starts(index, place, is_at_or_below)];
    const uint64_t distance = next->address - place->address;

    return next->item != NULL && next->object == place->object && distance < size ? distance : 0;
}
