#include "tools/lbrlab/profile/coverage.h"

#include <stdlib.h>

#include "tools/lbrlab/common/memory.h"

/* One end of a block. Each array of them has one more at its end, with only `before` set. */
struct block_bound {
    const struct place *place;
    const struct flow_block *block;
    uint64_t before; /* the runs of all earlier bounds' blocks */
};

static int compare_bounds(const void *left, const void *right)
{
    return place_compare(((const struct block_bound *)left)->place, ((const struct block_bound *)right)->place);
}

static void sort_and_sum(struct block_bound *bounds, size_t count)
{
    qsort(bounds, count, sizeof *bounds, compare_bounds);
    for (size_t i = 0; i < count; i++)
        bounds[i + 1].before = bounds[i].before + flow_block_count(bounds[i].block);
}

struct coverage_index coverage_index_of(const struct flow *flow)
{
    struct coverage_index index = {
        .starts = must_have(calloc(flow->block_count + 1, sizeof *index.starts)),
        .ends = must_have(calloc(flow->block_count + 1, sizeof *index.ends)),
    };

    for (size_t i = 0; i < flow->block_count; i++) {
        const struct flow_block *block = flow->blocks[i];

        if (block->start.object != block->end.object || block->start.address > block->end.address ||
            flow_block_count(block) == 0)
            continue;
        index.starts[index.count] = (struct block_bound){.place = &block->start, .block = block};
        index.ends[index.count++] = (struct block_bound){.place = &block->end, .block = block};
    }
    sort_and_sum(index.starts, index.count);
    sort_and_sum(index.ends, index.count);
    return index;
}

void coverage_index_clear(struct coverage_index *index)
{
    free(index->starts);
    free(index->ends);
    *index = (struct coverage_index){0};
}

enum reach {
    BELOW = 0,
    UP_TO = 1,
};

static size_t count_bounds(const struct block_bound *bounds, size_t count, enum reach reach, const struct place *place)
{
    size_t low = 0, high = count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (place_compare(bounds[middle].place, place) < (int)reach)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint64_t runs_starting(const struct coverage_index *index, enum reach reach, const struct place *place)
{
    return index->starts[count_bounds(index->starts, index->count, reach, place)].before;
}

static void add_ending(struct coverage *coverage, const struct flow_block *block)
{
    coverage->taken += flow_block_count(block);
    coverage->predicted += block->counts[PREDICTED];
    coverage->flagged += block->counts[PREDICTED] + block->counts[MISPREDICTED];
    if (block->instructions > 0) {
        coverage->instructions += block->instructions * block->timed;
        coverage->cycles += block->cycles;
    }
}

struct coverage coverage_at(const struct coverage_index *index, const struct place *place)
{
    const size_t next = count_bounds(index->ends, index->count, BELOW, place);
    const uint64_t ended = index->ends[next].before, started = runs_starting(index, UP_TO, place);
    struct coverage coverage = {.blocks = started - ended, .entered = started - runs_starting(index, BELOW, place)};

    if (coverage.blocks == 0)
        return coverage;
    coverage.at_next_branch = runs_starting(index, UP_TO, index->ends[next].place) - ended;
    for (size_t i = next; i < index->count && place_compare(index->ends[i].place, place) == 0; i++)
        add_ending(&coverage, index->ends[i].block);
    return coverage;
}

size_t coverage_next_entry(const struct coverage_index *index, const struct place *place, size_t size)
{
    const size_t next = count_bounds(index->starts, index->count, UP_TO, place);

    if (next == index->count || index->starts[next].place->object != place->object)
        return 0;

    const uint64_t distance = index->starts[next].place->address - place->address;

    return distance < size ? distance : 0;
}
