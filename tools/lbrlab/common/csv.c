#include "tools/lbrlab/common/csv.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/input.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/strings.h"

/* What is no part of a value, at either end: white space, a no-break space, and the zero-width one that is UTF-8's
 * mark. */
static const char *const blanks[] = {" ", "\t", "\r", "\n", "\v", "\f", "\xC2\xA0", "\xEF\xBB\xBF"};

enum split {
    SPLIT_WHOLE,
    SPLIT_OPEN_QUOTE,
    SPLIT_TOO_WIDE,
};

bool table_error(struct table *table, const char *format, ...)
{
    va_list arguments;

    if (++table->errors > TABLE_MAX_COMPLAINTS)
        return false;
    va_start(arguments, format);
    char *message = format_string_list(format, arguments);
    va_end(arguments);
    sink_format(&table->complaints, "%s: line %zu: %s", table->name, table->line, message);
    free(message);
    return false;
}

bool table_bad_cell(struct table *table, int column, const char *wanted)
{
    return table_error(table, "%.40s is '%.60s', not %s", table->header.values[column], table_cell(table, column),
                       wanted);
}

static const char *take_line_end(FILE *stream, int character)
{
    if (character != '\r')
        return "\n";
    character = getc_unlocked(stream);
    if (character == '\n')
        return "\r\n";
    ungetc(character, stream);
    return "\r";
}

/* Appends one line to the row's text. False at the end of the input, or after an error. */
static bool append_line(struct table *table)
{
    const size_t start = table->length;
    int character;

    while ((character = getc_unlocked(table->stream)) != EOF && character != '\n' && character != '\r') {
        if (character == '\0')
            return table_error(table, "a NUL byte: this is binary or UTF-16, and tables must be UTF-8 or ASCII");
        if (table->length >= TABLE_MAX_ROW_SIZE)
            return table_error(table, "the row is longer than %d bytes", TABLE_MAX_ROW_SIZE);
        table->text[table->length++] = (char)character;
    }
    if (ferror(table->stream))
        return table_error(table, "%s", strerror(errno));
    if (character == EOF && table->length == start)
        return false;
    if (character != EOF || table->line_end == NULL)
        table->line_end = take_line_end(table->stream, character);
    table->text[table->length] = '\0';
    table->lines_read++;
    return true;
}

static bool read_line(struct table *table)
{
    table->length = 0;
    table->line = table->lines_read + 1;
    return append_line(table);
}

/* The size of the blank that `text` starts with, or 0. */
static size_t blank_size(const char *text)
{
    for (size_t i = 0; !isalnum((unsigned char)*text) && i < COUNT_OF(blanks); i++) {
        if (text_starts_with(text, blanks[i]))
            return strlen(blanks[i]);
    }
    return 0;
}

static const char *trim(char *value)
{
    while (blank_size(value) > 0)
        value += blank_size(value);

    char *end = value;

    for (char *next = value; *next != '\0';) {
        if (blank_size(next) > 0)
            next += blank_size(next);
        else
            end = ++next;
    }
    *end = '\0';
    return value;
}

/* As in RFC 4180, a quote is special only in a cell that starts with one. */
static enum split split(const char *text, char separator, struct table_cells *cells)
{
    const char *in = text;
    char *out = cells->storage;

    for (cells->count = 0; cells->count < TABLE_MAX_COLUMNS; in++) {
        char *value = out;

        while (*in != separator && blank_size(in) > 0)
            in += blank_size(in);
        if (*in == '"') {
            /* Two quotes stand for one, and a single one ends the quoted part. */
            for (in++; *in != '"' || *++in == '"'; in++) {
                if (*in == '\0')
                    return SPLIT_OPEN_QUOTE;
                *out++ = *in;
            }
        }
        while (*in != '\0' && *in != separator)
            *out++ = *in++;
        *out++ = '\0';
        cells->values[cells->count] = trim(value);
        cells->ends[cells->count++] = (size_t)(in - text);
        if (*in == '\0')
            return SPLIT_WHOLE;
    }
    return SPLIT_TOO_WIDE;
}

static bool is_named(const char *heading, const char *name)
{
    for (heading += strspn(heading, "# "); *heading != '\0'; heading++, name++)
        if ((*heading == ' ' || *heading == '-' ? '_' : tolower((unsigned char)*heading)) != *name)
            return false;
    return *name == '\0';
}

int table_last_column(const struct table *table, const char *name)
{
    int column = (int)table->header.count - 1;

    while (column != NO_COLUMN && !is_named(table->header.values[column], name))
        column--;
    return column;
}

int table_column(struct table *table, const char *name)
{
    const int last = table_last_column(table, name);

    for (int column = 0; column < last; column++)
        if (is_named(table->header.values[column], name))
            table_error(table, "columns %d and %d are both named '%s'", column + 1, last + 1, name);
    return last;
}

/* The line that came nearest to being the header. */
struct near_miss {
    size_t found;
    size_t line;
    const char *missing;
};

static bool is_header(struct table *table, const char *const *required, struct near_miss *nearest)
{
    for (const char *separator = "\t,;"; *separator != '\0'; separator++) {
        struct near_miss miss = {.line = table->line};
        const enum split outcome = split(table->text, *separator, &table->header);

        if (outcome == SPLIT_TOO_WIDE)
            return table_error(table, "more than %d columns", TABLE_MAX_COLUMNS);
        for (const char *const *name = required; outcome == SPLIT_WHOLE && *name != NULL; name++) {
            if (table_last_column(table, *name) != NO_COLUMN)
                miss.found++;
            else if (miss.missing == NULL)
                miss.missing = *name;
        }
        if (miss.found > 0 && miss.missing == NULL) {
            table->separator = *separator;
            return split(table->text, *separator, &table->row) == SPLIT_WHOLE;
        }
        if (miss.found > nearest->found)
            *nearest = miss;
    }
    return false;
}

static void report_no_header(struct table *table, const char *const *required, const struct near_miss *nearest)
{
    struct text text = LOCAL_TEXT(TEXT_LINE_SIZE);

    for (const char *const *name = required; *name != NULL; name++)
        text_add(&text, "%s%s", name == required ? "" : ", ", *name);
    table->line = nearest->found > 0 ? nearest->line : 1;
    if (nearest->found > 0)
        table_error(table, "the header has no column '%s'; it needs %s", nearest->missing, text.data);
    else if (table->lines_read > 0)
        table_error(table, "no header; it must name %s, with tabs, commas or semicolons between columns", text.data);
    else
        table_error(table, "empty; expected a header that names %s", text.data);
}

struct table *table_from_descriptor(int descriptor, const char *name, const char *const *required,
                                    const struct line_sink *complaints)
{
    struct table *table = allocate(1, sizeof *table);
    size_t preamble_size;
    FILE *preamble = must_have(open_memstream(&table->preamble, &preamble_size));
    struct near_miss nearest = {.found = 0};
    bool found = false;

    table->stream = must_have(fdopen(descriptor, "r"));
    table->complaints = *complaints;
    table->name = name;
    while (!found && table->errors == 0 && table->lines_read <= TABLE_MAX_PREAMBLE && read_line(table)) {
        found = is_header(table, required, &nearest);
        if (!found)
            fprintf(preamble, "%s%s", table->text, table->line_end);
    }
    fclose(preamble);
    for (const char *const *column = required; found && *column != NULL; column++)
        table->starts_with_required |= is_named(table->header.values[0], *column);
    if (found)
        return table;
    if (table->errors == 0)
        report_no_header(table, required, &nearest);
    table_close(table);
    return NULL;
}

struct table *table_open(const char *path, const char *const *required, const struct line_sink *complaints)
{
    struct error error = {0};
    const int descriptor = input_open(path, &error);

    if (descriptor >= 0)
        return table_from_descriptor(descriptor, text_equal(path, "-") ? "standard input" : path, required, complaints);
    sink_format(complaints, "%s: %s", path, error.message);
    return NULL;
}

bool table_close(struct table *table)
{
    const bool clean = table->errors == 0;

    if (table->errors > TABLE_MAX_COMPLAINTS)
        sink_format(&table->complaints, "%s: and %zu more errors", table->name, table->errors - TABLE_MAX_COMPLAINTS);

    fclose(table->stream);
    free(table->preamble);
    free(table);
    return clean;
}

static bool is_blank_from(const struct table_cells *cells, size_t column)
{
    while (column < cells->count && cells->values[column][0] == '\0')
        column++;
    return column >= cells->count;
}

static bool repeats_header(const struct table *table)
{
    size_t column = 0;

    while (column < table->header.count && text_equal(table_cell(table, (int)column), table->header.values[column]))
        column++;
    return column == table->header.count;
}

/* Reads on while a quoted cell is open. */
static bool split_row(struct table *table)
{
    enum split outcome;

    while ((outcome = split(table->text, table->separator, &table->row)) == SPLIT_OPEN_QUOTE) {
        const size_t errors = table->errors;

        table->length = (size_t)(stpcpy(table->text + table->length, table->line_end) - table->text);
        if (table->lines_read - table->line + 1 >= TABLE_MAX_ROW_LINES)
            return table_error(table, "a quoted cell is not closed within %d lines", TABLE_MAX_ROW_LINES);
        if (!append_line(table))
            return errors == table->errors && table_error(table, "a quoted cell is never closed");
    }
    return outcome == SPLIT_WHOLE || table_error(table, "more than %d columns", TABLE_MAX_COLUMNS);
}

/* A row can start with # too, in a column of its user's; it then has the header's cells, no fewer and no more. */
static bool is_comment(struct table *table)
{
    if (table->text[0] != '#')
        return false;
    if (split(table->text, table->separator, &table->row) != SPLIT_WHOLE || table->row.count < table->header.count)
        return true;
    return !repeats_header(table) && (table->starts_with_required || !is_blank_from(&table->row, table->header.count));
}

enum table_item table_next(struct table *table)
{
    if (!read_line(table))
        return TABLE_END;
    if (is_comment(table))
        return TABLE_REMARK;
    if (!split_row(table))
        return TABLE_END;
    if (is_blank_from(&table->row, 0))
        return TABLE_REMARK;
    return repeats_header(table) ? TABLE_HEADER : TABLE_ROW;
}

bool table_next_row(struct table *table)
{
    for (size_t skipped = 0; skipped <= TABLE_MAX_GAP; skipped++) {
        const enum table_item item = table_next(table);

        if (item == TABLE_ROW || item == TABLE_END)
            return item == TABLE_ROW;
    }
    return table_error(table, "more than %d lines on end are blank, comments or copies of the header", TABLE_MAX_GAP);
}

const char *table_cell(const struct table *table, int column)
{
    return column != NO_COLUMN && (size_t)column < table->row.count ? table->row.values[column] : "";
}

bool table_row_fits(struct table *table, int last_needed)
{
    return ((int)table->row.count > last_needed && is_blank_from(&table->row, table->header.count)) ||
           table_error(table, "the header has %zu cells, but this row has %zu", table->header.count, table->row.count);
}

void table_write_extended(const struct table *table, FILE *output, const char *const *cells, size_t count)
{
    const size_t width = table->header.count;
    const bool has_empty_tail = table->row.count > width && is_blank_from(&table->row, width);

    fwrite(table->text, 1, has_empty_tail ? table->row.ends[width - 1] : table->length, output);
    for (size_t column = table->row.count; column < width; column++)
        putc_unlocked(table->separator, output);
    for (size_t i = 0; i < count; i++) {
        putc_unlocked(table->separator, output);
        fputs(cells[i], output);
    }
    fputs(table->line_end, output);
}
