#include "tools/lbrlab/profile/cycles.h"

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
    uint64_t sum;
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

static bool cell_is_before(const struct cycle_cell *cell, const struct cycle_cell *key)
{
    return (cell->part << 16 | cell->bucket) < (key->part << 16 | key->bucket);
}

/* As count_before, but with no branch on the outcome of a comparison, which no CPU could predict. */
static size_t cells_before(const struct cycle_tally *tally, const struct cycle_cell *key)
{
    size_t first = 0, count = tally->cell_count;

    for (; count > 1; count -= count / 2)
        first += count / 2 * cell_is_before(&tally->cells[first + count / 2 - 1], key);
    return first + (count == 1 && cell_is_before(&tally->cells[first], key));
}

void cycle_tally_add_to_cell(struct cycle_tally *tally, enum cycle_part part, uint16_t cycles)
{
    if (cycles == 0)
        return;

    const struct cycle_cell key = {.part = (uint16_t)part, .bucket = (uint16_t)bucket_of(cycles)};
    const size_t index = cells_before(tally, &key);
    const uint32_t count = cycles < CYCLES_IN_BYTES ? UINT8_MAX + 1 : 1;

    if (index == tally->cell_count || cell_is_before(&key, &tally->cells[index])) {
        APPEND(tally->cells, tally->cell_count, key);
        memmove(&tally->cells[index + 1], &tally->cells[index], (tally->cell_count - 1 - index) * sizeof key);
        tally->cells[index] = key;
    }
    tally->cells[index].count += count;
    tally->cells[index].sum += (uint64_t)count * cycles;
}

uint64_t cycle_tally_sum(const struct cycle_tally *tally)
{
    uint64_t sum = 0;

    for (uint32_t cycles = 0; cycles < CYCLES_IN_BYTES; cycles++)
        sum += cycles * (uint64_t)(tally->bytes[cycles][CYCLES_OWN] + tally->bytes[cycles][CYCLES_OWN_AFTER_MISS]);
    for (size_t i = 0; i < tally->cell_count && tally->cells[i].part < CYCLES_NEXT; i++)
        sum += tally->cells[i].sum;
    return sum;
}

uint32_t cycle_tally_median(const struct cycle_tally *tally, enum cycle_part part)
{
    size_t next = cells_before(tally, &(struct cycle_cell){.part = (uint16_t)part});
    uint64_t count = 0, seen = 0;
    uint32_t bucket = 0;

    for (size_t cycles = 1; cycles < CYCLES_IN_BYTES; cycles++)
        count += tally->bytes[cycles][part];
    for (size_t i = next; i < tally->cell_count && tally->cells[i].part == part; i++)
        count += tally->cells[i].count;
    /* Past the bytes, whatever is still to be seen is in the next cells. */
    while (2 * seen < count) {
        bucket = bucket + 1 < CYCLES_IN_BYTES ? bucket + 1 : tally->cells[next].bucket;
        seen += bucket < CYCLES_IN_BYTES ? tally->bytes[bucket][part] : 0;
        if (next < tally->cell_count && tally->cells[next].part == part && tally->cells[next].bucket == bucket)
            seen += tally->cells[next++].count;
    }
    return cycle_bucket_floor(bucket);
}

void cycle_histogram_add(struct cycle_histogram *histogram, const struct cycle_tally *tally, enum cycle_part part)
{
    for (size_t cycles = 1; cycles < CYCLES_IN_BYTES; cycles++) {
        histogram->buckets[cycles] += tally->bytes[cycles][part];
        histogram->count += tally->bytes[cycles][part];
        histogram->sum += tally->bytes[cycles][part] * cycles;
    }
    for (size_t i = 0; i < tally->cell_count; i++) {
        const struct cycle_cell *cell = &tally->cells[i];

        if (cell->part != part)
            continue;
        histogram->buckets[cell->bucket] += cell->count;
        histogram->count += cell->count;
        histogram->sum += cell->sum;
    }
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
