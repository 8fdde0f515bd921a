#include "tools/lbrlab/terminal/grid.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/terminal/colour.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/common/safe_text.h"

/* Room for a short_name and its offset. A longer cell pushes only its own row out of line. */
enum { WIDEST_COLUMN = 80, FOLD_INDENT = 6, WIDEST_WORD = 12 };

void grid_add_text(struct text_grid *grid, const char *title, const char *text)
{
    if (grid->count == 0 || (grid->count == grid->column_count && !text_equal(title, grid->cells->title)))
        grid->column_count++;
    /* Every row must have every column, in the same order. */
    assert(grid->count < grid->column_count || text_equal(title, grid->cells[grid->count - grid->column_count].title));
    APPEND(grid->cells, grid->count, (struct grid_cell){.title = title, .left = true, .text = safe_copy(text)});
}

void grid_add(struct text_grid *grid, const char *title, bool has_value, const char *format, ...)
{
    char text[TEXT_LINE_SIZE] = "";
    va_list arguments;

    va_start(arguments, format);
    if (has_value)
        vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    grid_add_text(grid, title, text);
    grid->cells[grid->count - 1].left = false;
}

void grid_add_percent(struct text_grid *grid, const char *title, uint64_t part, uint64_t whole)
{
    grid_add(grid, title, whole > 0, "%.2f%%", percent_of(part, whole));
}

/* 0 for a column with nothing but blanks in it. */
static size_t column_width(const struct text_grid *grid, size_t column)
{
    const size_t title = display_width(grid->cells[column].title);
    size_t widest = 0;

    for (size_t i = column; i < grid->count; i += grid->column_count) {
        const size_t width = text_equal(grid->cells[i].text, GRID_BLANK) ? 0 : display_width(grid->cells[i].text);

        widest = MAX(widest, width);
    }
    return widest > 0 && widest < title ? title : MIN(widest, WIDEST_COLUMN);
}

static size_t gap_of(const struct text_grid *grid)
{
    return grid->is_tight ? 1 : 2;
}

/* SIZE_MAX for a file or a pipe. */
static size_t width_of_terminal(void)
{
    struct winsize size;

    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : SIZE_MAX;
}

/* The first column of names from which the rest fit a line of their own, if the whole row does not; else SIZE_MAX. */
static size_t best_fold(const struct text_grid *grid, const size_t *widths, size_t room)
{
    size_t rest = 0, best = SIZE_MAX;

    for (size_t i = grid->column_count; i-- > 0;) {
        rest += widths[i] > 0 ? widths[i] + gap_of(grid) : 0;
        if (grid->cells[i].left && widths[i] > WIDEST_WORD && FOLD_INDENT + rest - gap_of(grid) <= room)
            best = i;
    }
    return rest > room ? best : SIZE_MAX;
}

/* A terminal would break a long row inside a cell, so the columns that do not fit `room` go on another line. */
static void print_row(const struct text_grid *grid, const size_t *widths, const struct grid_cell *cells, bool as_titles,
                      size_t room)
{
    const size_t gap = gap_of(grid), fold = best_fold(grid, widths, room);
    size_t spaces = grid->is_tight ? 0 : gap; /* due before the next cell, so that none ends a line */
    size_t start = spaces;                    /* of the next column */
    bool has_text = false, is_folded = false;

    for (size_t i = 0; i < grid->column_count; i++) {
        const char *text = as_titles ? cells[i].title : cells[i].text[0] != '\0' ? cells[i].text : "-";
        const size_t width = display_width(text), padding = widths[i] > width ? widths[i] - width : 0;

        if (widths[i] == 0)
            continue;
        if (start > FOLD_INDENT && (i == fold || start + widths[i] > room)) {
            is_folded = has_text;
            start = spaces = FOLD_INDENT;
        }
        start += widths[i] + gap;
        if (text_equal(text, GRID_BLANK)) {
            spaces += widths[i] + gap;
            continue;
        }
        printf("%s%*s%s", is_folded ? "\n" : "", (int)(spaces + (cells[i].left ? 0 : padding)), "", text);
        spaces = gap + (cells[i].left ? padding : 0);
        is_folded = false;
        has_text = true;
    }
}

void grid_print(struct text_grid *grid)
{
    size_t *widths = allocate(grid->column_count, sizeof *widths);
    const size_t room = width_of_terminal();

    for (size_t i = 0; i < grid->column_count; i++)
        widths[i] = column_width(grid, i);
    paint(COLOUR_FAINT);
    print_row(grid, widths, grid->cells, true, room);
    paint(COLOUR_PLAIN);
    putchar('\n');
    for (size_t i = 0; i < grid->count; i += grid->column_count) {
        print_row(grid, widths, &grid->cells[i], false, room);
        putchar('\n');
    }
    for (size_t i = 0; i < grid->count; i++)
        free(grid->cells[i].text);
    free(grid->cells);
    free(widths);
    *grid = (struct text_grid){0};
}
