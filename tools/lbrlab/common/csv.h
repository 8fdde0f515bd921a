/* Reads a table with tabs, commas or semicolons a row at a time, keeping each row's text so that it can be extended. */
#ifndef TOOLS_COMMON_CSV_H
#define TOOLS_COMMON_CSV_H

#include <stdio.h>

#include "lib/text.h"

enum {
    TABLE_MAX_ROW_SIZE = 1 << 20,
    TABLE_MAX_ROW_LINES = 100,
    TABLE_MAX_COLUMNS = 1024,
    /* Line ends inside quoted cells, and the NUL, come on top of the limit. */
    TABLE_ROW_CAPACITY = TABLE_MAX_ROW_SIZE + 2 * TABLE_MAX_ROW_LINES + 1,
    TABLE_MAX_PREAMBLE = 100, /* lines before the header */
    TABLE_MAX_GAP = 100000,   /* lines between two rows */
    TABLE_MAX_COMPLAINTS = 20,
    NO_COLUMN = -1,
};

struct table_cells {
    size_t count;
    const char *values[TABLE_MAX_COLUMNS]; /* unquoted and trimmed */
    size_t ends[TABLE_MAX_COLUMNS];        /* where each stops in the row's text */
    char storage[TABLE_ROW_CAPACITY];
};

enum table_item {
    TABLE_ROW,
    TABLE_HEADER, /* again, as in tables joined by cat */
    TABLE_REMARK, /* a blank row or a comment */
    TABLE_END,    /* or a failure, which has been reported and counted */
};

struct table {
    FILE *stream;
    const char *name;
    struct line_sink complaints; /* gets a line for each error, with the name and the line number */
    char separator;
    bool starts_with_required; /* then no value in the first column can start with #, so such a line is a comment */
    char *preamble;            /* what came before the header, as it was */
    size_t line;               /* where the current row starts */
    size_t lines_read;
    size_t errors;
    const char *line_end; /* of the current row */
    size_t length;
    char text[TABLE_ROW_CAPACITY];
    struct table_cells header, row;
};

/*
 * Finds the header: the first line that names all of `required`, a list that ends in NULL. That line is the current
 * row. Returns NULL after a complaint if there is none. The table owns the descriptor either way.
 */
struct table *table_from_descriptor(int descriptor, const char *name, const char *const *required,
                                    const struct line_sink *complaints);

/* The same for a path; "-" is standard input. */
struct table *table_open(const char *path, const char *const *required, const struct line_sink *complaints);

/* Returns whether the table was read without an error. */
bool table_close(struct table *table);

enum table_item table_next(struct table *table);

/* Skips to the next TABLE_ROW; false at the end. */
bool table_next_row(struct table *table);

/* The column of that name, or NO_COLUMN. Case is ignored, and a space or hyphen stands for an underscore. */
int table_last_column(const struct table *table, const char *name);

/* The same, but a name that occurs twice is an error. */
int table_column(struct table *table, const char *name);

/* The current row's value; "" for NO_COLUMN and past the end of a short row. */
const char *table_cell(const struct table *table, int column);

/* Reports and counts an error in the current row. Returns false. */
bool table_error(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* Reports that a cell of the current row is not `wanted`. Returns false. */
bool table_bad_cell(struct table *table, int column, const char *wanted);

/* Whether the current row has every column up to `last_needed` and nothing beyond the header's; reports it if not. */
bool table_row_fits(struct table *table, int last_needed);

/* Writes the current row as it came, as wide as the header, and then `count` cells that need no quotes. */
void table_write_extended(const struct table *table, FILE *output, const char *const *cells, size_t count);

#endif
