/*
 * Block coverage: how many runs of a recording's blocks contain, start at and end at any address.
 *
 * Blocks overlap, since control may join a stretch of code at several targets and leave it by several branches. A block
 * contains an address if it starts at or before it, and does not end before it. So the index keeps all starts, and all
 * ends, sorted and with running sums of their blocks' runs. The coverage at an address is then the sum of the starts up
 * to it, less the sum of the ends below it: two binary searches, however many blocks there are.
 */
#ifndef TOOLS_PROFILE_COVERAGE_H
#define TOOLS_PROFILE_COVERAGE_H

#include "tools/lbrlab/profile/flow.h"
#include "tools/lbrlab/profile/place_order.h"

struct coverage_index {
    /* Each array has one more at its end: no block, and the total. */
    struct block_bounds {
        struct placed_item *items; /* the blocks, by that place */
        uint64_t *before;          /* the runs of all that come earlier */
    } starts, ends;
    size_t count;
};

struct coverage {
    uint64_t blocks;  /* that contain the address */
    uint64_t entered; /* that start there */
    uint64_t taken;   /* that end there */
    /* `blocks` at the next address where any block ends. `entered` is shown as a share of this. */
    uint64_t at_next_branch;
    uint64_t predicted, flagged;                 /* of `taken`; the rest have no prediction flag */
    uint64_t instructions, cycles;               /* summed over those of `taken` for which both are known */
    double weighed_instructions, weighed_cycles; /* the same by weight, for adding to those of other blocks */
};

struct coverage_index coverage_index_of(const struct flow *flow);
void coverage_index_clear(struct coverage_index *index);

struct coverage coverage_at(const struct coverage_index *index, const struct place *place);
/* Whether a block starts after `place` and less than `size` bytes on; if so, how far on the first does. Else 0. */
size_t coverage_next_entry(const struct coverage_index *index, const struct place *place, size_t size);

#endif
