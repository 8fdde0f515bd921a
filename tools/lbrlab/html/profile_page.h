/* The page of a profile: hot branches, annotated code with its branches as arcs, and cycle histograms. */
#ifndef TOOLS_HTML_PROFILE_PAGE_H
#define TOOLS_HTML_PROFILE_PAGE_H

#include "tools/lbrlab/profile/listing.h"
#include "tools/lbrlab/profile/recording.h"

/* Both write the file that options->html names, and return the exit status. */
int html_write_annotated(struct recording *recording, const struct view_options *options,
                         const struct listing_style *style);
int html_write_profile(struct recording *recording, const struct view_options *options);

#endif
