/* A table of text whose columns are as wide as their cells. */
#ifndef TOOLS_COMMON_GRID_H
#define TOOLS_COMMON_GRID_H

#include "tools/lbrlab/common/strings.h"

struct grid_column {
    const char *title;
    bool left; /* else its cells are aligned to the right */
};

/* Zero it, and set the columns. */
struct text_grid {
    const struct grid_column *columns;
    size_t column_count;
    struct strings cells;
};

/* Adds the next cell, row by row, and makes it safe to print. */
void grid_add(struct text_grid *grid, const char *format, ...) PRINTF_LIKE(2, 3);
/* With two decimals; empty if `whole` is 0. */
void grid_add_percent(struct text_grid *grid, uint64_t part, uint64_t whole);

/* Writes it to standard output and empties it. An empty cell shows as -, and a column of them not at all. */
void grid_print(struct text_grid *grid, bool colour);

#endif
