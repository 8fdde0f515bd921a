/* The branches that a benchmark takes often, which its samples name by their place in a list. */
#ifndef LIB_LOG_DICTIONARY_H
#define LIB_LOG_DICTIONARY_H

#include "lib/sample/sample.h"

enum { DICTIONARY_CAPACITY = 2048 };

struct known_branch {
    struct sample_record usual; /* with its commonest cycle count, and predicted */
    uint8_t cycle_order;        /* its other cycle counts are around 2^cycle_order; below 16 */
};

struct dictionary {
    uint32_t size;
    struct known_branch branches[DICTIONARY_CAPACITY]; /* in ascending order of FROM */
};

/* The place of the first branch whose FROM is at least `address`, or the size. */
uint32_t dictionary_seek(const struct dictionary *dictionary, uint64_t address);
/* The place of the branch that `record` is an instance of, or the size. */
uint32_t dictionary_find(const struct dictionary *dictionary, const struct sample_record *record);

/* Finds the commonest branches in fixed memory, however many there are. Zero is empty. */
struct branch_counts {
    struct count_slot {
        struct sample_record branch; /* its cycle count is the one that leads the vote */
        uint32_t count, cycle_votes;
        uint32_t cycle_width; /* a moving mean of the counts' widths in bits, times 256 */
    } slots[DICTIONARY_CAPACITY];
};

void counts_add(struct branch_counts *counts, const struct sample_record *record);

/* Estimates of the bits that a dictionary made from the counts would take, and would save over `current`. */
uint64_t counts_cost(const struct branch_counts *counts);
uint64_t counts_saving(const struct branch_counts *counts, const struct dictionary *current);

void dictionary_from_counts(struct dictionary *dictionary, const struct branch_counts *counts);

#endif
