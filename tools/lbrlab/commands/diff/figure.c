#include "tools/lbrlab/commands/diff/figure.h"

#include <math.h>

bool is_bounded(const struct paired_figure *figure)
{
    return isfinite(figure->doubt[0]) && isfinite(figure->doubt[1]);
}

static double least_by_doubt(const struct paired_figure *figure, size_t side)
{
    return figure->sides[side].mean * (isfinite(figure->doubt[side]) ? 1 - figure->doubt[side] : 1);
}

static double most_by_doubt(const struct paired_figure *figure, size_t side)
{
    return isfinite(figure->doubt[side]) ? figure->sides[side].mean * (1 + figure->doubt[side]) : (double)INFINITY;
}

double least_of(const struct paired_figure *figure, size_t side)
{
    return least_by_doubt(figure, side) * fmax(0, 1 - figure->chance[side]);
}

double most_of(const struct paired_figure *figure, size_t side)
{
    return most_by_doubt(figure, side) * (1 + figure->chance[side]);
}

static bool has_repeats(const struct paired_figure *figure)
{
    return figure->sides[0].count > 1 && figure->sides[1].count > 1;
}

static double scatter_of(const struct paired_figure *figure)
{
    return has_repeats(figure) ? series_margin(&figure->sides[0], &figure->sides[1]) : 0;
}

bool has_margin(const struct paired_figure *figure)
{
    return has_both(figure) && is_bounded(figure) && (has_repeats(figure) || figure->doubt[0] + figure->doubt[1] > 0);
}

double margin_of(const struct paired_figure *figure)
{
    return scatter_of(figure) + figure->sides[0].mean * figure->doubt[0] + figure->sides[1].mean * figure->doubt[1];
}

enum noise_verdict noise_of(const struct paired_figure *figure)
{
    const enum noise_verdict verdict = series_compare(&figure->sides[0], &figure->sides[1]);
    const double gap = fmax(least_by_doubt(figure, 0) - most_by_doubt(figure, 1),
                            least_by_doubt(figure, 1) - most_by_doubt(figure, 0));

    if (!has_both(figure) || figure->doubt[0] + figure->doubt[1] == 0 || gap > scatter_of(figure))
        return verdict;
    if (!is_bounded(figure) || verdict == NOISE_UNKNOWN)
        return NOISE_TOO_FEW_CALLS;
    if (margin_of(figure) <= fmax(figure->sides[0].mean, figure->sides[1].mean) / 4)
        return NOISE_WITHIN;
    return verdict == NOISE_TOO_FEW ? NOISE_TOO_FEW : NOISE_TOO_FEW_CALLS;
}
