/* Lays out a listing's branches as arcs in its margin. */
#ifndef TOOLS_HTML_ARCS_H
#define TOOLS_HTML_ARCS_H

#include "tools/lbrlab/html/page.h"
#include "tools/lbrlab/profile/flow.h"

#define ARC_LEAVES SIZE_MAX

struct arc {
    const struct flow_branch *branch;
    size_t from_row, to_row; /* ARC_LEAVES for a TO outside the listing */
    size_t lane;             /* from 1, outwards */
};

/*
 * Reorders the arcs, and gives each the innermost lane that is free; so one that spans another lies outside it, while
 * lanes last. Returns how many lanes are used.
 */
size_t assign_lanes(struct arc *arcs, size_t count);

void write_arcs(FILE *page, struct arc *arcs, size_t count, size_t row_count);

/* The style class for a branch's mispredict rate, and the key to those colours. */
const char *mispredict_style(const struct flow_branch *branch);
void write_mispredict_key(FILE *page);

#endif
