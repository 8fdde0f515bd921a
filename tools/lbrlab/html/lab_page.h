/* The page of a trace, a count or a sweep: a plot of each figure, their table, and the paths. */
#ifndef TOOLS_HTML_LAB_PAGE_H
#define TOOLS_HTML_LAB_PAGE_H

#include "tools/lbrlab/html/page.h"
#include "tools/lbrlab/lab/results.h"

bool lab_page_save(const struct lab_results *results, const struct strings *notes, size_t most_paths, const char *path,
                   struct error *error);

#endif
