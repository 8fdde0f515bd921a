#include "tools/lbrlab/commands/shared/view_json.h"

#include "lib/lbr/layout.h"

void json_put_source(json_t *object, struct source_line line)
{
    json_t *calls = json_array();

    for (const struct inlined_call *inlined = line.inlined; inlined != NULL; inlined = inlined->call.inlined) {
        json_t *call = json_object();

        json_put(call, "function", json_text(inlined->function));
        json_put(call, "file", json_text(inlined->call.file));
        json_put(call, "line", json_count(inlined->call.number));
        json_append(calls, call);
    }
    json_put(object, "file", json_text(line.file));
    json_put(object, "line", line.file != NULL ? json_count(line.number) : json_null());
    json_put(object, "inlined", calls);
}

json_t *place_json(const struct place *place)
{
    const struct symbol *symbol = place->symbol;
    json_t *object = json_object();

    json_put(object, "object", json_text(place->object != NULL ? object_path(place->object) : NULL));
    json_put(object, "address", json_address(place->address));
    json_put(object, "symbol", json_text(symbol != NULL ? symbol_name(symbol) : NULL));
    json_put(object, "offset", symbol != NULL ? json_count(place->address - symbol->start) : json_null());
    json_put_source(object, object_line(place->object, place->address));
    return object;
}

json_t *cycles_json(const struct cycle_histogram *histogram)
{
    if (histogram->count == 0)
        return json_null();

    json_t *object = json_object();

    json_put(object, "count", json_count(histogram->count));
    json_put(object, "sum", json_count(histogram->sum));
    json_put(object, "mean", json_ratio(histogram->sum, histogram->count));
    json_put(object, "median", json_count(cycle_percentile(histogram, 50)));
    json_put(object, "p90", json_count(cycle_percentile(histogram, 90)));
    json_put(object, "saturated", json_count(cycle_saturated_count(histogram)));
    return object;
}

static json_t *omissions_json(struct omissions left_out, uint32_t traits)
{
    json_t *object = json_object();

    json_put(object, "empty_entries", json_count(left_out.empty_entries));
    json_put(object, "doubled_records", json_count(left_out.doubled_records));
    json_put(object, "impossible_blocks", json_count(left_out.impossible_blocks));
    if (traits & ERRATUM_BJ94)
        json_put(object, "wrong_sources", json_count(left_out.wrong_sources));
    return object;
}

json_t *input_json(const struct recording *recording, enum note_scope scope)
{
    const struct recording_facts *facts = recording_facts(recording);
    struct strings notes = list_notes(recording, scope);
    json_t *object = json_object();

    json_put(object, "path", json_text(facts->path));
    json_put(object, "format", json_text(facts->is_log ? "log" : "perf.data"));
    json_put(object, "event", json_text(facts->event[0] != '\0' ? facts->event : NULL));
    json_put(object, "cpu", json_text(facts->cpu[0] != '\0' ? facts->cpu : NULL));
    json_put(object, "synthetic", json_boolean(facts->synthetic));
    json_put(object, "call_stack", json_boolean(facts->call_stack));
    json_put(object, "has_blocks", json_boolean(facts->has_blocks));
    json_put(object, "raw", json_boolean(facts->raw));
    json_put(object, "whole", json_boolean(facts->log->run.damage_count == 0 && facts->perf->damage[0] == '\0'));
    json_put(object, "left_out", omissions_json(recording_omissions(recording), facts->traits));
    json_put(object, "notes", json_texts(&notes));
    strings_clear(&notes);
    return object;
}
