#include "tools/lbrlab/profile/cycles.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/array.h"

enum {
    BUCKETS_PER_OCTAVE = 32,
    FIRST_OCTAVE_SHIFT = 2,
};

/* A tally has them in order of part, and then of bucket. */
struct cycle_cell {
    uint16_t part, bucket;
    uint32_t count;
};

/* The room doubles whenever the number of cells is a power of two. */
struct cycle_cells {
    size_t count;
    uint64_t sums[CYCLE_PARTS];
    struct cycle_cell items[];
};

_Static_assert(BUCKETS_PER_OCTAVE << FIRST_OCTAVE_SHIFT == CYCLES_EXACT_BELOW, "the octaves follow the exact buckets");

static uint32_t bucket_of(uint16_t cycles)
{
    if (cycles < CYCLES_EXACT_BELOW)
        return cycles;
    if (cycles == CYCLES_SATURATED)
        return CYCLE_BUCKETS - 1;

    const uint32_t octave = (uint32_t)(__builtin_clz(CYCLES_EXACT_BELOW) - __builtin_clz(cycles));

    return CYCLES_EXACT_BELOW + octave * BUCKETS_PER_OCTAVE +
           ((uint32_t)cycles >> (FIRST_OCTAVE_SHIFT + octave)) % BUCKETS_PER_OCTAVE;
}

static bool cell_is_before(const void *cell_item, const void *key_item)
{
    const struct cycle_cell *cell = cell_item, *key = key_item;

    return (cell->part << 16 | cell->bucket) < (key->part << 16 | key->bucket);
}

static size_t count_cells(const struct cycle_tally *tally)
{
    return tally->cells != NULL ? tally->cells->count : 0;
}

static size_t cells_before(const struct cycle_tally *tally, const struct cycle_cell *key)
{
    return tally->cells != NULL
               ? count_before(key, tally->cells->items, tally->cells->count, sizeof *key, cell_is_before)
               : 0;
}

static void add_cell(struct cycle_tally *tally)
{
    const size_t count = count_cells(tally);

    if (count == 0)
        tally->cells = allocate(1, sizeof *tally->cells + sizeof *tally->cells->items);
    else if ((count & (count - 1)) == 0)
        tally->cells = must_have(realloc(tally->cells, sizeof *tally->cells + 2 * count * sizeof *tally->cells->items));
    tally->cells->count++;
}

static uint64_t sum_in_cells(const struct cycle_tally *tally, enum cycle_part part)
{
    return tally->cells != NULL ? tally->cells->sums[part] : 0;
}

void cycle_tally_add_to_cell(struct cycle_tally *tally, enum cycle_part part, uint16_t cycles)
{
    if (cycles == 0)
        return;

    const struct cycle_cell key = {.part = (uint16_t)part, .bucket = (uint16_t)bucket_of(cycles)};
    const size_t index = cells_before(tally, &key);
    const uint32_t count = cycles < CYCLES_IN_BYTES ? UINT8_MAX + 1 : 1;

    if (index == count_cells(tally) || cell_is_before(&key, &tally->cells->items[index])) {
        add_cell(tally);
        memmove(&tally->cells->items[index + 1], &tally->cells->items[index],
                (count_cells(tally) - 1 - index) * sizeof key);
        tally->cells->items[index] = key;
    }
    tally->cells->items[index].count += count;
    tally->cells->sums[part] += (uint64_t)count * cycles;
}

uint64_t cycle_tally_sum(const struct cycle_tally *tally)
{
    uint64_t sum = sum_in_cells(tally, CYCLES_OWN) + sum_in_cells(tally, CYCLES_OWN_AFTER_MISS);

    for (uint32_t cycles = 0; cycles < CYCLES_IN_BYTES; cycles++)
        sum += cycles * (uint64_t)(CYCLE_TALLY_BYTE(tally, CYCLES_OWN, cycles) +
                                   CYCLE_TALLY_BYTE(tally, CYCLES_OWN_AFTER_MISS, cycles));
    return sum;
}

uint32_t cycle_tally_median(const struct cycle_tally *tally, enum cycle_part part)
{
    size_t next = cells_before(tally, &(struct cycle_cell){.part = (uint16_t)part});
    uint64_t count = 0, seen = 0;
    uint32_t bucket = 0;

    for (size_t cycles = 1; cycles < CYCLES_IN_BYTES; cycles++)
        count += CYCLE_TALLY_BYTE(tally, part, cycles);
    for (size_t i = next; i < count_cells(tally) && tally->cells->items[i].part == part; i++)
        count += tally->cells->items[i].count;
    /* Past the bytes, whatever is still to be seen is in the next cells. */
    while (2 * seen < count) {
        bucket = bucket + 1 < CYCLES_IN_BYTES ? bucket + 1 : tally->cells->items[next].bucket;
        seen += bucket < CYCLES_IN_BYTES ? CYCLE_TALLY_BYTE(tally, part, bucket) : 0;
        if (next < count_cells(tally) && tally->cells->items[next].part == part &&
            tally->cells->items[next].bucket == bucket)
            seen += tally->cells->items[next++].count;
    }
    return cycle_bucket_floor(bucket);
}

void cycle_histogram_add(struct cycle_histogram *histogram, const struct cycle_tally *tally, enum cycle_part part)
{
    for (size_t cycles = 1; cycles < CYCLES_IN_BYTES; cycles++) {
        histogram->buckets[cycles] += CYCLE_TALLY_BYTE(tally, part, cycles);
        histogram->count += CYCLE_TALLY_BYTE(tally, part, cycles);
        histogram->sum += CYCLE_TALLY_BYTE(tally, part, cycles) * cycles;
    }
    for (size_t i = 0; i < count_cells(tally); i++) {
        const struct cycle_cell *cell = &tally->cells->items[i];

        if (cell->part != part)
            continue;
        histogram->buckets[cell->bucket] += cell->count;
        histogram->count += cell->count;
    }
    histogram->sum += sum_in_cells(tally, part);
}

void cycle_histogram_add_own(struct cycle_histogram *histogram, const struct cycle_tally *tally)
{
    cycle_histogram_add(histogram, tally, CYCLES_OWN);
    cycle_histogram_add(histogram, tally, CYCLES_OWN_AFTER_MISS);
}

uint32_t cycle_bucket_floor(size_t bucket)
{
    if (bucket < CYCLES_EXACT_BELOW)
        return (uint32_t)bucket;
    if (bucket >= CYCLE_BUCKETS - 1)
        return CYCLES_SATURATED;

    const uint32_t step = (uint32_t)bucket - CYCLES_EXACT_BELOW;

    return (BUCKETS_PER_OCTAVE + step % BUCKETS_PER_OCTAVE) << (FIRST_OCTAVE_SHIFT + step / BUCKETS_PER_OCTAVE);
}

uint32_t cycle_percentile(const struct cycle_histogram *histogram, unsigned percent)
{
    const uint64_t rank = (histogram->count * percent + 99) / 100;
    uint64_t seen = 0;

    for (size_t bucket = 0; bucket < CYCLE_BUCKETS && histogram->count > 0; bucket++) {
        seen += histogram->buckets[bucket];
        if (seen > 0 && seen >= rank)
            return cycle_bucket_floor(bucket);
    }
    return 0;
}
