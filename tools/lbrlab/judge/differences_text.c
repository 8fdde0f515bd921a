#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/judge/differences.h"

enum {
    /* A longer value is given a number in its cell, and spelt out under the row. */
    CELL_WIDTH = 7,
    LABEL_WIDTH = 48,
};

static void pad_to_column(struct text *line, size_t machine)
{
    text_add(line, "%*s", (int)(LABEL_WIDTH + 1 + machine * (CELL_WIDTH + 1) - line->length), "");
}

static void explain_row(const struct line_sink *sink, struct text *line, const struct difference_row *row,
                        size_t machines)
{
    struct strings long_values = {0};

    if (row->case_name != NULL)
        text_add(line, "%s%s", row->case_name, row->name != NULL ? ": " : "");
    if (row->name != NULL)
        text_add(line, "%s", row->name);
    if (line->length > LABEL_WIDTH) {
        sink->put(sink->context, line->data);
        *line = text_over(line->data, line->capacity);
    }
    for (size_t machine = 0; machine < machines; machine++) {
        const char *value = difference_value(row, machine);

        pad_to_column(line, machine);
        if (value == NULL || strlen(value) <= CELL_WIDTH) {
            text_add(line, "%s", value != NULL ? value : "-");
            continue;
        }
        if (strings_find(&long_values, value) == long_values.count)
            strings_add(&long_values, value);
        text_add(line, "[%zu]", strings_find(&long_values, value) + 1);
    }
    sink->put(sink->context, line->data);
    for (size_t i = 0; i < long_values.count; i++)
        sink_format(sink, "    [%zu] %s", i + 1, long_values.items[i]);
    strings_clear(&long_values);
}

void differences_explain(const struct line_sink *sink, const struct differences *differences)
{
    const size_t count = differences->machine_count, capacity = TEXT_LINE_SIZE + count * (CELL_WIDTH + 1);

    if (differences->differing_count == 0) {
        sink_format(sink, "No differences between the %zu machines.", count);
        return;
    }

    char *buffer = allocate(capacity, 1);
    struct text line = text_over(buffer, capacity);

    sink_format(sink, "Differences between the %zu machines:", count);
    for (size_t i = 0; i < count; i++) {
        const struct compared_machine *machine = &differences->machines[i];

        sink_format(sink, "  M%zu: %s: %s, %s", i + 1, machine->name, verdict_name(machine->verdict), machine->cpu);
        pad_to_column(&line, i);
        text_add(&line, "M%zu", i + 1);
    }
    sink->put(sink->context, buffer);
    for (size_t i = 0; i < differences->differing_count; i++) {
        line = text_over(buffer, capacity);
        explain_row(sink, &line, differences->differing[i], count);
    }
    free(buffer);
}
