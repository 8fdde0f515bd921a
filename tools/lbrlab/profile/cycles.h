/*
 * The distribution of a branch's cycle counts, in bounded memory.
 *
 * Counts fall into buckets: one for each count below 128, and from there 32 for each power of two, so a percentile is
 * at most a 32nd too low. A histogram is the plain array of all buckets, and is made only for what is shown. While
 * counting, each of a program's many branches has a tally instead. Most blocks take only a few cycles, so the tally has
 * a byte for each of the lowest buckets. Higher buckets, and what the bytes carry over, go into a sorted array.
 */
#ifndef TOOLS_PROFILE_CYCLES_H
#define TOOLS_PROFILE_CYCLES_H

#include "lib/text.h"

enum {
    CYCLES_SATURATED = 0xffff,                       /* the counter stopped here */
    CYCLES_EXACT_BELOW = 128,                        /* from here, a bucket is a 32nd of a power of two */
    CYCLE_BUCKETS = CYCLES_EXACT_BELOW + 9 * 32 + 1, /* the last holds only saturated counts */
    CYCLES_IN_BYTES = 32,
};

/* A mispredict does not delay its own record. The pipeline refills afterwards, so the cost is in the next one. */
enum cycle_part {
    CYCLES_OWN,            /* of the branch's records, unless the record before was mispredicted */
    CYCLES_OWN_AFTER_MISS, /* ... and if it was */
    CYCLES_NEXT,           /* of the record that came next, unless the branch was mispredicted */
    CYCLES_NEXT_AFTER_MISS,
    CYCLE_PARTS,
};

/* The packed form, which is private. Zero is empty. Its owner frees `cells`. */
struct cycle_tally {
    uint8_t bytes[2][CYCLES_IN_BYTES][2]; /* the commonest come first: low counts, and not after a miss */
    struct cycle_cells *cells;
};

#define CYCLE_TALLY_BYTE(tally, part, cycles) ((tally)->bytes[(part) % 2][cycles][(part) / 2])

/* Zero is empty. Records with a count of 0 have no time, and are in no histogram. */
struct cycle_histogram {
    uint64_t count, sum; /* both exact */
    uint64_t buckets[CYCLE_BUCKETS];
};

/* The rare half of cycle_tally_add. */
void cycle_tally_add_to_cell(struct cycle_tally *tally, enum cycle_part part, uint16_t cycles);

/* A part can take 2^32 - 1 counts. */
static inline void cycle_tally_add(struct cycle_tally *tally, enum cycle_part part, uint16_t cycles)
{
    if (cycles >= CYCLES_IN_BYTES || ++CYCLE_TALLY_BYTE(tally, part, cycles) == 0)
        cycle_tally_add_to_cell(tally, part, cycles);
}

/* Where in a tally such a count is added, near enough to fetch it ahead. */
static inline size_t cycle_tally_offset(bool after_miss, uint16_t cycles)
{
    return ((size_t)after_miss * CYCLES_IN_BYTES + cycles % CYCLES_IN_BYTES) * 2;
}

/* Of the branch's own records. */
uint64_t cycle_tally_sum(const struct cycle_tally *tally);

/* What cycle_percentile would give for 50, without the cost of a histogram. */
uint32_t cycle_tally_median(const struct cycle_tally *tally, enum cycle_part part);

/* Each adds to what the histogram has, so that branches can be merged. The second takes both of the own parts. */
void cycle_histogram_add(struct cycle_histogram *histogram, const struct cycle_tally *tally, enum cycle_part part);
void cycle_histogram_add_own(struct cycle_histogram *histogram, const struct cycle_tally *tally);

/* The least count that falls in the bucket. */
uint32_t cycle_bucket_floor(size_t bucket);

/* By nearest rank, as a bucket's floor; 0 if it is empty. */
uint32_t cycle_percentile(const struct cycle_histogram *histogram, unsigned percent);

static inline uint64_t cycle_saturated_count(const struct cycle_histogram *histogram)
{
    return histogram->buckets[CYCLE_BUCKETS - 1];
}

#endif
