/* One figure of both sides of a comparison, and how sure its change is. */
#ifndef COMMANDS_DIFF_FIGURE_H
#define COMMANDS_DIFF_FIGURE_H

#include "tools/lbrlab/commands/diff/noise.h"

enum { SIDES = 2 };

/* A side without it has an empty series. */
struct paired_figure {
    struct series sides[SIDES]; /* one value for each repeat or traced call, or a single one for a perf.data */
    /*
     * How far off a side's mean may be, as a fraction, however many repeats it has: they all stop at much the same
     * point of a call. If that is infinite, the mean is the least that the figure can be.
     */
    double doubt[SIDES];
    /* Likewise, by the luck of the samples. It widens only the range of a side: the margin has it from the repeats. */
    double chance[SIDES];
};

static inline bool has_both(const struct paired_figure *figure)
{
    return figure->sides[0].count > 0 && figure->sides[1].count > 0;
}

static inline double change_of(const struct paired_figure *figure)
{
    return figure->sides[1].mean - figure->sides[0].mean;
}

/* Whether both doubts are finite. */
bool is_bounded(const struct paired_figure *figure);

/* The range of a side. */
double least_of(const struct paired_figure *figure, size_t side);
double most_of(const struct paired_figure *figure, size_t side);

/* Of the change: what the doubts allow, and with repeats, the 95% interval too. */
bool has_margin(const struct paired_figure *figure);
double margin_of(const struct paired_figure *figure);

enum noise_verdict noise_of(const struct paired_figure *figure);

#endif
