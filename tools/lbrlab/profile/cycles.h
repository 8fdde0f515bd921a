/*
 * The distribution of a branch's cycle counts, in bounded memory.
 *
 * Counts fall into buckets: one for each count below 128, and from there 32 for each power of two, so a percentile is
 * at most a 32nd too low. A histogram is the plain array of all buckets, and is made only for what is shown. While
 * counting, each of a program's many branches has a tally instead, because most use only a few buckets. That is a small
 * hash table of 32-bit cells. The low bits of a cell are its key, which stands for a bucket and the mispredict flag,
 * and the high bits count its records. When those are full, the key takes one more cell.
 */
#ifndef TOOLS_PROFILE_CYCLES_H
#define TOOLS_PROFILE_CYCLES_H

#include "lib/text.h"

enum {
    CYCLES_SATURATED = 0xffff,                       /* the counter stopped here */
    CYCLES_EXACT_BELOW = 128,                        /* from here, a bucket is a 32nd of a power of two */
    CYCLE_BUCKETS = CYCLES_EXACT_BELOW + 9 * 32 + 1, /* the last holds only saturated counts */
};

/* Which records to take, by their own flag. */
enum cycle_part {
    CYCLES_NOT_MISPREDICTED = 1 << 0,
    CYCLES_MISPREDICTED = 1 << 1,
    CYCLES_ALL = CYCLES_NOT_MISPREDICTED | CYCLES_MISPREDICTED,
};

/* The packed form, which is private. Zero is empty. */
struct cycle_tally {
    uint64_t sums[2]; /* by whether the record was mispredicted */
    uint32_t *cells;
    uint32_t mask, used;
};

/* Zero is empty. Records with a count of 0 have no time, and are in no histogram. */
struct cycle_histogram {
    uint64_t count, sum; /* both exact */
    uint64_t buckets[CYCLE_BUCKETS];
};

/* `cycles` is not 0, and `count` is from 1 to 65535. */
void cycle_tally_add(struct cycle_tally *tally, uint16_t cycles, bool mispredicted, uint32_t count);

static inline uint64_t cycle_tally_sum(const struct cycle_tally *tally)
{
    return tally->sums[0] + tally->sums[1];
}

/* Adds to what the histogram has, so that branches can be merged. */
void cycle_histogram_add(struct cycle_histogram *histogram, const struct cycle_tally *tally, enum cycle_part part);

/* The least count that falls in the bucket. */
uint32_t cycle_bucket_floor(size_t bucket);

/* By nearest rank, as a bucket's floor; 0 if it is empty. */
uint32_t cycle_percentile(const struct cycle_histogram *histogram, unsigned percent);

static inline uint64_t cycle_saturated_count(const struct cycle_histogram *histogram)
{
    return histogram->buckets[CYCLE_BUCKETS - 1];
}

#endif
