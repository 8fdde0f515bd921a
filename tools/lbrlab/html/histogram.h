#ifndef TOOLS_HTML_HISTOGRAM_H
#define TOOLS_HTML_HISTOGRAM_H

#include "tools/lbrlab/html/page.h"
#include "tools/lbrlab/profile/cycles.h"

/* Bars up to the 99th percentile and one for the rest, with mispredicts stacked on top. `tally` is not empty. */
void write_histogram(FILE *page, const struct cycle_tally *tally);

#endif
