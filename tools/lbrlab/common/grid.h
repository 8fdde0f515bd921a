/* A table on standard output, whose columns are as wide as their cells. */
#ifndef TOOLS_COMMON_GRID_H
#define TOOLS_COMMON_GRID_H

#include "tools/lbrlab/common/strings.h"

struct grid_column {
    const char *title;
    bool left; /* else its cells are aligned to the right */
};

/* Set the columns, and zero the rest. */
struct text_grid {
    const struct grid_column *columns;
    size_t column_count;
    bool is_tight; /* no indent, and one space between columns in place of two */
    struct strings cells;
};

/* Each adds the next cell, row by row. The text is made safe to print. */
void grid_add(struct text_grid *grid, const char *format, ...) PRINTF_LIKE(2, 3);
void grid_add_empty(struct text_grid *grid);
/* With two decimals; empty if `whole` is 0. */
void grid_add_percent(struct text_grid *grid, uint64_t part, uint64_t whole);

/* Prints it and empties it. An empty cell shows as -, and a column of them not at all. */
void grid_print(struct text_grid *grid);

#endif
