/* The phrases that text and pages share. Each is interned. */
#ifndef TOOLS_LAB_WORDS_H
#define TOOLS_LAB_WORDS_H

#include "tools/lbrlab/lab/results.h"

/* What was run. */
const char *lab_summary(const struct lab_results *results);
/* What the figures are. */
const char *lab_figure_legend(const struct lab_results *results);
/* "7", or "7 (6..21)" if not every call had the median; empty if it is not known. */
const char *lab_figure_text(const struct spread *figure);
/* Why a point's figures are not all that was asked for; empty if they are. */
const char *lab_point_remark(const struct lab_point *point);
/* Which point the path is of, and how many calls took it. */
const char *lab_path_title(const struct lab_results *results, const struct lab_point *point, size_t path_index);
/* What the columns of a path are. */
const char *lab_path_legend(const struct lab_results *results);

#endif
