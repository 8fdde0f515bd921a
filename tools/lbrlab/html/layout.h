/* Which of a listing's lines get a row on the page, and which of its branches an arc. */
#ifndef TOOLS_HTML_LAYOUT_H
#define TOOLS_HTML_LAYOUT_H

#include "tools/lbrlab/html/arcs.h"
#include "tools/lbrlab/profile/listing.h"

/* Of one routine. Past these, the hottest are kept. */
enum {
    MOST_ARCS = 2000,
    MOST_LINES_THAT_RAN = 5000,
};

struct code_layout {
    size_t *rows; /* by line; the lines of a fold share a row */
    size_t row_count;
    struct arc *arcs;
    size_t arc_count, arcs_left_out;
    bool folds_lines_that_ran;
    bool has_source;
};

struct code_layout lay_out_code(const struct listing *listing);
void code_layout_clear(struct code_layout *layout);

#endif
