#include "tools/lbrlab/common/grid.h"

#include <stdlib.h>

#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"

enum {
    /* A longer cell, such as a template's name, pushes only its own row out of line. */
    WIDEST_COLUMN = 48
};

void grid_add(struct text_grid *grid, const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;
    va_end(arguments);

    char *safe = safe_copy(must_have(text));

    strings_add(&grid->cells, safe);
    free(safe);
    free(text);
}

void grid_add_percent(struct text_grid *grid, uint64_t part, uint64_t whole)
{
    if (whole > 0)
        grid_add(grid, "%.2f%%", percent_of(part, whole));
    else
        strings_add(&grid->cells, "");
}

static size_t width_of(const char *text)
{
    const size_t characters = mbstowcs(NULL, text, 0);

    return characters != SIZE_MAX ? characters : text_length(text);
}

/* 0 for a column with nothing in it. */
static size_t column_width(const struct text_grid *grid, size_t column)
{
    const size_t title = width_of(grid->columns[column].title);
    size_t widest = 0;

    for (size_t i = column; i < grid->cells.count; i += grid->column_count) {
        if (width_of(grid->cells.items[i]) > widest)
            widest = width_of(grid->cells.items[i]);
    }
    if (widest > 0 && widest < title)
        return title;
    return widest < WIDEST_COLUMN ? widest : WIDEST_COLUMN;
}

/* `cells` is NULL for the titles. */
static void print_row(const struct text_grid *grid, const size_t *widths, char *const *cells)
{
    size_t owed = 0;

    for (size_t i = 0; i < grid->column_count; i++) {
        const char *text = cells == NULL ? grid->columns[i].title : cells[i][0] != '\0' ? cells[i] : "-";
        const size_t padding = widths[i] > width_of(text) ? widths[i] - width_of(text) : 0;

        if (widths[i] == 0)
            continue;
        printf("%*s%s", (int)(2 + owed + (grid->columns[i].left ? 0 : padding)), "", text);
        owed = grid->columns[i].left ? padding : 0;
    }
}

void grid_print(struct text_grid *grid, bool colour)
{
    size_t *widths = must_have(calloc(grid->column_count + 1, sizeof *widths));

    for (size_t i = 0; i < grid->column_count; i++)
        widths[i] = column_width(grid, i);
    fputs(colour ? "\033[2m" : "", stdout);
    print_row(grid, widths, NULL);
    puts(colour ? "\033[0m" : "");
    for (size_t i = 0; i + grid->column_count <= grid->cells.count; i += grid->column_count) {
        print_row(grid, widths, &grid->cells.items[i]);
        putchar('\n');
    }
    free(widths);
    strings_clear(&grid->cells);
}
