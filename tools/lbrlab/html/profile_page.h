/* The page of a profile: hot branches, annotated code with its branches as arcs, and cycle histograms. */
#ifndef TOOLS_HTML_PROFILE_PAGE_H
#define TOOLS_HTML_PROFILE_PAGE_H

#include "tools/lbrlab/html/page.h"
#include "tools/lbrlab/profile/listing.h"
#include "tools/lbrlab/profile/ranking.h"
#include "tools/lbrlab/profile/recording.h"

struct profile_page_plan {
    const char *symbol; /* only this function, or NULL */
    enum rank_order order;
    size_t most_branches, most_routines;
    struct listing_style style;
    const struct strings *notes;
};

bool profile_page_save(struct recording *recording, const struct profile_page_plan *plan, const char *path,
                       struct error *error);

/* Bars up to the 99th percentile and one for the rest, with those after a mispredict on top. `tally` is not empty. */
void write_histogram(FILE *page, const struct cycle_tally *tally);

#endif
