#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/judge/differences.h"

enum {
    /* A longer value is given a number in its cell, and spelt out under the row. */
    CELL_WIDTH = 7,
    LABEL_WIDTH = 48,
};

static const char *member(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static void explain_row(const struct line_sink *sink, struct text *line, const json_t *row)
{
    const json_t *values = json_object_get(row, "values");
    const char *case_name = member(row, "case"), *name = member(row, "name");
    struct strings long_values = {0};

    text_add(line, "%s%s%s", case_name != NULL ? case_name : "", case_name != NULL && name != NULL ? ": " : "",
             name != NULL ? name : "");
    if (line->length > LABEL_WIDTH) {
        sink->put(sink->context, line->data);
        *line = text_over(line->data, line->capacity);
    }
    for (size_t column = 0; column < json_array_size(values); column++) {
        const char *value = json_string_value(json_array_get(values, column));
        size_t note = 0;

        text_add(line, "%*s", (int)(LABEL_WIDTH + 1 + column * (CELL_WIDTH + 1) - line->length), "");
        if (value == NULL || strlen(value) <= CELL_WIDTH) {
            text_add(line, "%s", value != NULL ? value : "-");
            continue;
        }
        while (note < long_values.count && !text_equal(long_values.items[note], value))
            note++;
        if (note == long_values.count)
            strings_add(&long_values, value);
        text_add(line, "[%zu]", note + 1);
    }
    sink->put(sink->context, line->data);
    for (size_t note = 0; note < long_values.count; note++)
        sink_line(sink, "    [%zu] %s", note + 1, long_values.items[note]);
    strings_clear(&long_values);
}

void differences_explain(const struct line_sink *sink, const json_t *table)
{
    const json_t *machines = json_object_get(table, "machines"), *rows = json_object_get(table, "rows");
    const size_t count = json_array_size(machines);
    const size_t capacity = TEXT_LINE_SIZE + count * (CELL_WIDTH + 1);

    if (json_array_size(rows) == 0) {
        sink_line(sink, "No differences between the %zu machines.", count);
        return;
    }

    char *buffer = must_have(malloc(capacity));
    struct text line = text_over(buffer, capacity);

    sink_line(sink, "Differences between the %zu machines:", count);
    for (size_t column = 0; column < count; column++) {
        const json_t *machine = json_array_get(machines, column);

        sink_line(sink, "  M%zu: %s: %s, %s", column + 1, member(machine, "name"), member(machine, "verdict"),
                  member(machine, "cpu"));
        text_add(&line, "%*sM%zu", (int)(LABEL_WIDTH + 1 + column * (CELL_WIDTH + 1) - line.length), "", column + 1);
    }
    sink->put(sink->context, buffer);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        line = text_over(buffer, capacity);
        explain_row(sink, &line, json_array_get(rows, i));
    }
    free(buffer);
}
