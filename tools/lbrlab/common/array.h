/* Arrays on the heap, each a pointer and a count. An empty one is NULL and 0; its owner frees the pointer. */
#ifndef TOOLS_COMMON_ARRAY_H
#define TOOLS_COMMON_ARRAY_H

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/memory.h"

/* Puts a value at the end of an array that has grown only this way. Lowering the count takes values off again. */
#define APPEND(items, count, ...)                                                                                      \
    do {                                                                                                               \
        (items) = grow_for_one_more(items, count, sizeof *(items)); /* NOLINT(bugprone-sizeof-expression) */           \
        (items)[count] = (__VA_ARGS__);                                                                                \
        (count)++;                                                                                                     \
    } while (0)

/* The room doubles whenever the count is a power of two, so it need not be stored. */
static inline void *grow_for_one_more(void *items, size_t count, size_t item_size)
{
    const bool is_full = (count & (count - 1)) == 0;

    return is_full ? must_have(reallocarray(items, count > 0 ? 2 * count : 1, item_size)) : items;
}

/* qsort, which must not be given an empty array's NULL. */
static inline void sort_array(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
    if (count > 0)
        qsort(items, count, item_size, compare);
}

/*
 * Puts the `most` items that would come first in order at the start, and returns how many that is. The rest of the
 * array is spoilt. For a few of many, it takes about one comparison for each.
 */
static inline size_t sort_first(void *items, size_t count, size_t item_size, size_t most,
                                int (*compare)(const void *, const void *))
{
    char *const bytes = items;
    size_t kept = count < most ? count : most;

    sort_array(items, kept, item_size, compare);
    for (size_t i = kept; i < count && most > 0; i++) {
        if (compare(bytes + i * item_size, bytes + (most - 1) * item_size) < 0)
            memmove(bytes + kept++ * item_size, bytes + i * item_size, item_size);
        if (kept == 2 * most || i + 1 == count) {
            sort_array(items, kept, item_size, compare);
            kept = most;
        }
    }
    return kept;
}

/* A binary search: how many items `is_before` the key. All those must come first. */
static inline size_t count_before(const void *key, const void *items, size_t count, size_t item_size,
                                  bool (*is_before)(const void *item, const void *key))
{
    size_t low = 0, high = count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (is_before((const char *)items + middle * item_size, key))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* -1, 0 or 1, for comparison functions. */
static inline int compare_numbers(uint64_t left, uint64_t right)
{
    return (left > right) - (left < right);
}

#endif
