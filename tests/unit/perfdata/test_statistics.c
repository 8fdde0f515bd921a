#include <stdlib.h>

#include "tests/support/unit.h"
#include "tools/lbrlab/commands/diff/noise.h"
#include "tools/lbrlab/profile/cycles.h"

static struct cycle_histogram histogram_of(const struct cycle_tally *tally, enum cycle_part part)
{
    struct cycle_histogram histogram = {0};

    cycle_histogram_add(&histogram, tally, part);
    return histogram;
}

TEST(a_bucket_is_at_most_a_32nd_too_low)
{
    for (uint32_t cycles = 1; cycles <= CYCLES_SATURATED; cycles += cycles < 600 || cycles > 65400 ? 1 : 37) {
        struct cycle_tally tally = {0};

        cycle_tally_add(&tally, cycles % CYCLE_PARTS, (uint16_t)cycles);

        const struct cycle_histogram histogram = histogram_of(&tally, cycles % CYCLE_PARTS);

        assert_in_range(cycle_percentile(&histogram, 50), cycles < CYCLES_EXACT_BELOW ? cycles : cycles - cycles / 32,
                        cycles);
        assert_int_equal(cycle_saturated_count(&histogram), cycles == CYCLES_SATURATED);
        free(tally.cells);
    }
}

TEST(percentiles_are_by_nearest_rank_and_split_by_part)
{
    struct cycle_tally tally = {0};
    struct cycle_histogram all = {0};

    for (uint16_t cycles = 1; cycles <= 100; cycles++) {
        cycle_tally_add(&tally, cycles > 80 ? CYCLES_OWN_AFTER_MISS : CYCLES_OWN, cycles);
        cycle_tally_add(&tally, CYCLES_NEXT, 3 * cycles);
    }
    cycle_histogram_add_own(&all, &tally);

    const struct cycle_histogram missed = histogram_of(&tally, CYCLES_OWN_AFTER_MISS);

    assert_int_equal(all.sum, 5050);
    assert_int_equal(cycle_tally_sum(&tally), 5050);
    assert_int_equal(cycle_percentile(&all, 50), 50);
    assert_int_equal(cycle_percentile(&all, 90), 90);
    assert_int_equal(missed.count, 20);
    assert_int_equal(cycle_percentile(&missed, 50), 90);
    free(tally.cells);
}

TEST(counts_outgrow_a_byte)
{
    struct cycle_tally tally = {0};

    for (int i = 0; i < 70000; i++) {
        cycle_tally_add(&tally, CYCLES_OWN, 5);
        cycle_tally_add(&tally, CYCLES_OWN, 0);
    }
    assert_int_equal(histogram_of(&tally, CYCLES_OWN).buckets[5], 70000);
    assert_int_equal(histogram_of(&tally, CYCLES_OWN).count, 70000);
    assert_int_equal(cycle_tally_sum(&tally), 5 * 70000);
    free(tally.cells);
}

TEST(a_tally_has_the_median_of_its_histogram)
{
    for (uint64_t round = 0, seed = 1; round < 300; round++) {
        const uint64_t least = random_below(&seed, 40), spread = 1 + random_below(&seed, round % 2 ? 4 : 300);
        struct cycle_tally tally = {0};

        for (uint64_t left = random_below(&seed, round % 3 ? 8 : 5000); left > 0; left--)
            cycle_tally_add(&tally, (enum cycle_part)random_below(&seed, CYCLE_PARTS),
                            (uint16_t)(least + random_below(&seed, spread)));
        for (enum cycle_part part = 0; part < CYCLE_PARTS; part++) {
            const struct cycle_histogram histogram = histogram_of(&tally, part);

            assert_int_equal(cycle_tally_median(&tally, part), cycle_percentile(&histogram, 50));
        }
        free(tally.cells);
    }
}

static enum noise_verdict judge_shift(size_t count, double scatter, double shift)
{
    struct series left = {0}, right = {0};

    for (size_t i = 0; i < count; i++) {
        series_add(&left, 100 + scatter * (double)i);
        series_add(&right, 100 + scatter * (double)i + shift);
    }
    return series_compare(&left, &right);
}

/* Two series of 0..4 have a standard error of 1, and 8 degrees of freedom, where t is 2.306. */
TEST(noise_follows_the_t_test)
{
    assert_int_equal(judge_shift(5, 1, 2.3), NOISE_WITHIN);
    assert_int_equal(judge_shift(5, 1, 2.31), NOISE_EXCEEDED);
    assert_int_equal(judge_shift(5, 1, -2.31), NOISE_EXCEEDED);
    assert_int_equal(judge_shift(3, 0, 0), NOISE_WITHIN);
    assert_int_equal(judge_shift(3, 0, 1), NOISE_EXCEEDED);
    assert_int_equal(judge_shift(1, 0, 50), NOISE_UNKNOWN);
}

static struct series pair_of(double first, double second)
{
    struct series series = {0};

    series_add(&series, first);
    series_add(&series, second);
    return series;
}

TEST(a_test_without_power_says_so)
{
    const struct series steady = pair_of(100, 100), close = pair_of(99.5, 100.5), fivefold = pair_of(450, 550);
    const struct series low = pair_of(90, 110), high = pair_of(200, 224);

    assert_int_equal(series_compare(&steady, &fivefold), NOISE_TOO_FEW);
    assert_int_equal(series_compare(&fivefold, &steady), NOISE_TOO_FEW);
    assert_int_equal(series_compare(&steady, &close), NOISE_WITHIN);
    /* A standard error of 50, and one degree of freedom. */
    assert_float_equal(series_margin(&steady, &fivefold), 635.3, 0.01);
    /* A standard error of 15.62, and 1.94 degrees of freedom, where t is 4.44. */
    assert_in_range((uint64_t)series_margin(&low, &high), 69, 72);
    assert_int_equal(series_compare(&low, &high), NOISE_EXCEEDED);
}
