/* A table on standard output, whose columns are as wide as their cells. */
#ifndef TOOLS_TERMINAL_GRID_H
#define TOOLS_TERMINAL_GRID_H

#include "lib/text.h"

/* A cell that is left blank on purpose. Unlike an empty one, it does not show as a dash. */
#define GRID_BLANK " "

struct grid_cell {
    const char *title;
    bool left;
    char *text;
};

/* Zero is empty. */
struct text_grid {
    bool is_tight; /* no indent, and one space between columns in place of two */
    struct grid_cell *cells;
    size_t count;
    size_t column_count;
};

/*
 * Each adds the next cell, under the title of its column. A row ends where the first title comes again. The text is
 * made safe to print; without a value, the cell stays empty.
 */
void grid_add(struct text_grid *grid, const char *title, bool has_value, const char *format, ...) PRINTF_LIKE(4, 5);
/* With two decimals; empty if `whole` is 0. */
void grid_add_percent(struct text_grid *grid, const char *title, uint64_t part, uint64_t whole);
/* Unlike the others, it is aligned to the left. */
void grid_add_text(struct text_grid *grid, const char *title, const char *text);

/* Prints it and empties it. An empty cell shows as -, and a column of them not at all. A terminal that is too
 * narrow gets each row on several lines. */
void grid_print(struct text_grid *grid);

#endif
