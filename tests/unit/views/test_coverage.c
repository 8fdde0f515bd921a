#include "tests/support/unit.h"
#include "tools/lbrlab/profile/listing.h"

enum {
    BLOCKS = 24,
    ADDRESSES = 80,
};

static struct coverage count_one_by_one(const struct flow_block *blocks, uint64_t address)
{
    struct coverage counted = {0};

    for (const struct flow_block *block = blocks; block < blocks + BLOCKS; block++) {
        if (flow_block_start_address(block) > address || flow_block_end(block)->address < address)
            continue;
        counted.blocks += flow_block_count(block);
        if (flow_block_start_address(block) == address)
            counted.entered += flow_block_count(block);
        if (flow_block_end(block)->address == address) {
            counted.taken += flow_block_count(block);
            counted.predicted += block->counts[PREDICTED];
            counted.flagged += flow_block_count(block) - block->counts[PREDICTION_UNKNOWN];
        }
    }
    return counted;
}

static void compare_at(const struct coverage_index *index, const struct flow_block *blocks, uint64_t address)
{
    const struct coverage found = coverage_at(index, &(struct place){.address = address});
    const struct coverage counted = count_one_by_one(blocks, address);

    assert_int_equal(found.blocks, counted.blocks);
    assert_int_equal(found.entered, counted.entered);
    assert_int_equal(found.taken, counted.taken);
    assert_int_equal(found.predicted, counted.predicted);
    assert_int_equal(found.flagged, counted.flagged);
    if (counted.blocks == 0)
        return;
    while (count_one_by_one(blocks, address).taken == 0)
        address++;
    assert_int_equal(found.at_next_branch, count_one_by_one(blocks, address).blocks);
}

TEST(the_index_agrees_with_counting)
{
    for (uint64_t round = 0, seed = 1; round < 100; round++) {
        struct flow_branch ends[BLOCKS];
        struct flow_block blocks[BLOCKS];
        const struct flow_block *pointers[BLOCKS];

        for (size_t i = 0; i < BLOCKS; i++) {
            ends[i] = (struct flow_branch){.from.address = 10 + random_below(&seed, ADDRESSES - 12)};
            blocks[i] = (struct flow_block){.last = &ends[i], .length = (uint32_t)random_below(&seed, 8)};
            for (size_t flag = 0; flag < PREDICTION_STATES; flag++)
                blocks[i].counts[flag] = (uint32_t)random_below(&seed, 3) + (flag == PREDICTED);
            pointers[i] = &blocks[i];
        }

        struct coverage_index index = coverage_index_of(&(struct flow){.blocks = pointers, .block_count = BLOCKS});

        for (uint64_t address = 0; address < ADDRESSES; address++)
            compare_at(&index, blocks, address);
        coverage_index_clear(&index);
    }
}

static enum heat heat_of(uint64_t blocks, uint64_t most)
{
    return line_heat(&(struct listing){.most_blocks = most}, &(struct listing_line){.coverage.blocks = blocks});
}

TEST(colours_change_at_1_and_above_75_percent)
{
    assert_int_equal(heat_of(0, 0), HEAT_COLD);
    assert_int_equal(heat_of(99, 10000), HEAT_COLD);
    assert_int_equal(heat_of(100, 10000), HEAT_WARM);
    assert_int_equal(heat_of(7500, 10000), HEAT_WARM);
    assert_int_equal(heat_of(7501, 10000), HEAT_HOT);
}
