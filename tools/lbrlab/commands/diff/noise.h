/*
 * Whether two series of repeats differ by more than their own scatter.
 *
 * Each repeat of a benchmark gives one value of a figure, and a series keeps their mean and variance as they come, by
 * Welford's method. The two sides may scatter differently, so they are compared by Welch's t-test: the variances of the
 * two means are added, and the root of that, times Student's t, is the margin that chance alone exceeds one time in 20.
 * A change inside the margin proves nothing either way if the margin is itself wide, and that has a verdict of its own.
 */
#ifndef COMMANDS_DIFF_NOISE_H
#define COMMANDS_DIFF_NOISE_H

#include "lib/text.h"

/* Zero is empty. */
struct series {
    uint64_t count;
    double mean, squares; /* the sum of squared distances from the mean */
};

enum noise_verdict {
    NOISE_UNKNOWN,       /* a side has fewer than two repeats */
    NOISE_TOO_FEW,       /* no change was found, but one of a quarter of the greater mean would have been missed too */
    NOISE_TOO_FEW_CALLS, /* the unfinished call of each repeat could account for the change */
    NOISE_WITHIN,
    NOISE_EXCEEDED,
};

void series_add(struct series *series, double value);

/* Half the width of the 95% interval around the difference of the means. Each side needs two repeats. */
double series_margin(const struct series *left, const struct series *right);

/* Welch's t-test, two-sided, at 95%. */
enum noise_verdict series_compare(const struct series *left, const struct series *right);

#endif
