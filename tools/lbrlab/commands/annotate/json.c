#include "tools/lbrlab/commands/annotate/print.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/terminal/print_json.h"

static json_t *target_json(const struct flow_branch *branch)
{
    json_t *object = json_object();

    json_put(object, "to", place_json(&branch->to));
    json_put(object, "class", json_text(lbrlab_class_name(branch->branch_class)));
    json_put(object, "records", json_count(flow_branch_count(branch)));
    json_put(object, "predicted", json_count(branch->counts[PREDICTED]));
    json_put(object, "mispredicted", json_count(branch->counts[MISPREDICTED]));
    return object;
}

static json_t *branch_json(const struct listing_line *line)
{
    if (line->branch_count == 0)
        return json_null();

    const struct coverage *coverage = &line->coverage;
    const struct cycle_histogram cycles = line_cycles(line);
    json_t *targets = json_array();
    json_t *object = json_object();

    for (size_t i = 0; i < line->branch_count; i++)
        json_append(targets, target_json(line->branches[i]));
    json_put(object, "records", json_count(line->records));
    json_put(object, "left", json_count(coverage->taken));
    json_put(object, "left_percent", json_percent(coverage->taken, coverage->blocks));
    json_put(object, "predicted_percent", json_percent(coverage->predicted, coverage->flagged));
    json_put(object, "cycles", cycles_json(&cycles));
    json_put(object, "ipc", json_ratio(coverage->instructions, coverage->cycles));
    json_put(object, "targets", targets);
    return object;
}

static json_t *line_json(const struct listing *listing, const struct listing_line *line)
{
    const struct coverage *coverage = &line->coverage;
    json_t *object = json_object();

    json_put(object, "address", json_address(line->place.address));
    json_put(object, "bytes", json_text(hex_text(line->bytes, line->length)));
    json_put(object, "assembly", json_text(line->assembly));
    json_put_source(object, line->source);
    json_put(object, "samples", json_count(line->samples));
    json_put(object, "sample_percent", json_percent(line->period, listing->routine->period));
    json_put(object, "blocks", json_count(coverage->blocks));
    json_put(object, "cover_percent", json_percent(coverage->blocks, listing->most_blocks));
    json_put(object, "joined", json_count(coverage->entered));
    json_put(object, "joined_percent", json_percent(coverage->entered, coverage->at_next_branch));
    json_put(object, "branch", branch_json(line));
    return object;
}

static json_t *routine_json(const struct flow *flow, const struct listing *listing)
{
    const struct routine *routine = listing->routine;
    json_t *object = json_object();

    json_put(object, "start", place_json(&routine->start));
    json_put(object, "size", json_count(routine->size));
    json_put(object, "samples", json_count(routine->samples));
    json_put(object, "sample_percent", json_percent(routine->period, flow->period));
    json_put(object, "records", json_count(routine->records));
    json_put(object, "ipc", listing->cycles > 0 ? json_real(listing->instructions / listing->cycles) : json_null());
    json_put(object, "stray_records", json_count(listing->stray_records));
    json_put(object, "cut", json_boolean(listing->cut));
    return object;
}

void print_listing_json(const char *before, const struct flow *flow, const struct listing *listing)
{
    json_t *routine = routine_json(flow, listing), *value;
    const char *key;

    printf("%s{\n", before);
    json_object_foreach(routine, key, value)
    {
        print_json_piece(intern_format("  \"%s\": ", key), json_incref(value), JSON_ON_ONE_LINE);
        puts(",");
    }
    json_decref(routine);
    fputs("  \"instructions\": [", stdout);
    for (size_t i = 0; i < listing->count; i++)
        print_json_piece(i > 0 ? ",\n    " : "\n    ", line_json(listing, &listing->lines[i]), JSON_ON_ONE_LINE);
    fputs("\n  ]\n}", stdout);
}
