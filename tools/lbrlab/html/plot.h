/* One figure of a sweep, against the argument. */
#ifndef TOOLS_HTML_PLOT_H
#define TOOLS_HTML_PLOT_H

#include "tools/lbrlab/html/page.h"
#include "tools/lbrlab/lab/results.h"

/* The class that gives a benchmark its colour. */
const char *tone_of_bench(const struct sample_bench *bench);

/* For each benchmark, a line of medians in a band from the least to the greatest. Some point must have the figure. */
void write_plot(FILE *page, const struct lab_results *results, size_t figure);

#endif
