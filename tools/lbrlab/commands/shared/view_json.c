#include "tools/lbrlab/commands/shared/view_json.h"

#include <stdlib.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"

json_t *view_json_count(uint64_t count)
{
    return must_have(count <= INT64_MAX ? json_integer((json_int_t)count) : json_real((double)count));
}

json_t *view_json_address(uint64_t address)
{
    return must_have(json_sprintf("0x%lx", address));
}

json_t *view_json_text(const char *text)
{
    if (text == NULL)
        return json_null();

    char *safe = safe_copy(text);
    json_t *string = must_have(json_string(safe));

    free(safe);
    return string;
}

json_t *view_json_percent(uint64_t part, uint64_t whole)
{
    return whole > 0 ? must_have(json_real(percent_of(part, whole))) : json_null();
}

json_t *view_json_place(const struct place *place)
{
    const struct source_line line = object_line(place->object, place->address);
    const struct symbol *symbol = place->symbol;

    return must_have(json_pack(
        "{so so so so so so}", "object", view_json_text(place->object != NULL ? object_path(place->object) : NULL),
        "address", view_json_address(place->address), "symbol",
        view_json_text(symbol != NULL ? symbol_name(symbol) : NULL), "offset",
        symbol != NULL ? view_json_count(place->address - symbol->start) : json_null(), "file",
        view_json_text(line.file), "line", line.file != NULL ? view_json_count(line.number) : json_null()));
}

json_t *view_json_cycles(const struct cycle_histogram *histogram)
{
    if (histogram->count == 0)
        return json_null();
    return must_have(json_pack(
        "{so so sf so so so}", "count", view_json_count(histogram->count), "sum", view_json_count(histogram->sum),
        "mean", (double)histogram->sum / (double)histogram->count, "median",
        view_json_count(cycle_percentile(histogram, 50)), "p90", view_json_count(cycle_percentile(histogram, 90)),
        "saturated", view_json_count(cycle_saturated_count(histogram))));
}

void view_print_json(json_t *document)
{
    json_dumpf(must_have(document), stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    putchar('\n');
    json_decref(document);
}

void view_put_json(json_t *value)
{
    json_dumpf(must_have(value), stdout, JSON_ENCODE_ANY | JSON_REAL_PRECISION(10));
    json_decref(value);
}

void view_put_heading(bool colour, const char *text)
{
    printf("%s%s%s\n", colour ? "\033[1m" : "", text, colour ? "\033[0m" : "");
}
