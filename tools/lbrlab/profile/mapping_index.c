#include "tools/lbrlab/profile/mapping_index.h"

#include <stdlib.h>

#include "tools/lbrlab/common/array.h"

/* A tree is 0 if empty, 2n + 1 if mapping n fills it, and 2n + 2 if node n splits it. */
struct mapping_node {
    size_t halves[2];
};

struct slot_range {
    size_t first, last;
};

static bool is_split(size_t tree)
{
    return tree != 0 && tree % 2 == 0;
}

static uint64_t last_address(const struct object_mapping *mapping)
{
    return mapping->size - 1 < UINT64_MAX - mapping->start ? mapping->start + (mapping->size - 1) : UINT64_MAX;
}

void mapping_index_announce(struct mapping_index *index, const struct object_mapping *mapping)
{
    if (mapping->size == 0)
        return;
    APPEND(index->bounds, index->bound_count, mapping->start);
    if (last_address(mapping) != UINT64_MAX)
        APPEND(index->bounds, index->bound_count, last_address(mapping) + 1);
}

static int compare_bounds(const void *left, const void *right)
{
    return compare_numbers(*(const uint64_t *)left, *(const uint64_t *)right);
}

void mapping_index_seal(struct mapping_index *index)
{
    size_t kept = 0;

    sort_array(index->bounds, index->bound_count, sizeof *index->bounds, compare_bounds);
    for (size_t i = 0; i < index->bound_count; i++) {
        if (kept == 0 || index->bounds[i] != index->bounds[kept - 1])
            index->bounds[kept++] = index->bounds[i];
    }
    index->bound_count = kept;
}

/* Slot n lies just below bound n, so the trees need not store where they split. */
static size_t middle_of(struct slot_range range)
{
    return range.first + (range.last - range.first) / 2;
}

static struct slot_range half_of(struct slot_range range, bool upper)
{
    return upper ? (struct slot_range){.first = middle_of(range) + 1, .last = range.last}
                 : (struct slot_range){.first = range.first, .last = middle_of(range)};
}

/* Returns a copy of `tree`, which spans the slots `reach`, with the mapping `leaf` laid over it. */
static size_t cover(struct mapping_index *index, size_t tree, struct slot_range reach, size_t leaf)
{
    const struct object_mapping *mapping = index->mappings[leaf / 2];
    const uint64_t low = reach.first > 0 ? index->bounds[reach.first - 1] : 0;

    if (reach.last < index->bound_count && index->bounds[reach.last] <= mapping->start)
        return tree;
    if (low > last_address(mapping))
        return tree;

    const uint64_t high = reach.last < index->bound_count ? index->bounds[reach.last] - 1 : UINT64_MAX;

    if (low >= mapping->start && high <= last_address(mapping))
        return leaf;

    struct mapping_node node =
        is_split(tree) ? index->nodes[tree / 2 - 1] : (struct mapping_node){.halves = {tree, tree}};

    for (size_t half = 0; half < COUNT_OF(node.halves); half++)
        node.halves[half] = cover(index, node.halves[half], half_of(reach, half), leaf);
    APPEND(index->nodes, index->node_count, node);
    return 2 * index->node_count;
}

size_t mapping_index_add(struct mapping_index *index, size_t version, const struct object_mapping *mapping)
{
    if (mapping->size == 0)
        return version;
    APPEND(index->mappings, index->mapping_count, mapping);
    return cover(index, version, (struct slot_range){.last = index->bound_count}, 2 * index->mapping_count - 1);
}

const struct object_mapping *mapping_index_find(const struct mapping_index *index, size_t version, uint64_t address)
{
    struct slot_range reach = {.last = index->bound_count};
    size_t tree = version;

    while (is_split(tree)) {
        const bool upper = address >= index->bounds[middle_of(reach)];

        tree = index->nodes[tree / 2 - 1].halves[upper];
        reach = half_of(reach, upper);
    }
    return tree != 0 ? index->mappings[tree / 2] : NULL;
}

static bool is_not_above(const void *bound, const void *address)
{
    return compare_bounds(bound, address) <= 0;
}

uint64_t mapping_index_next_bound(const struct mapping_index *index, uint64_t address)
{
    const size_t count = count_before(&address, index->bounds, index->bound_count, sizeof address, is_not_above);

    return count < index->bound_count ? index->bounds[count] : 0;
}

void mapping_index_clear(struct mapping_index *index)
{
    free(index->bounds);
    free(index->nodes);
    free(index->mappings);
    *index = (struct mapping_index){0};
}
