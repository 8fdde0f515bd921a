#include "lib/check/evidence.h"
#include "tools/lbrlab/commands/annotate/print.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/common/memory.h"

static json_t *ipc_to_json(uint64_t instructions, uint64_t cycles)
{
    return cycles > 0 ? json_real(ipc_of(instructions, cycles)) : json_null();
}

static json_t *target_to_json(const struct flow_branch *branch)
{
    return json_pack("{so ss so so so}", "to", view_json_place(&branch->to), "class",
                     lbrlab_class_name(branch->branch_class), "records", view_json_count(flow_branch_count(branch)),
                     "predicted", view_json_count(branch->counts[PREDICTED]), "mispredicted",
                     view_json_count(branch->counts[MISPREDICTED]));
}

static json_t *branch_to_json(const struct listing_line *line)
{
    const struct coverage *coverage = &line->coverage;
    struct cycle_histogram cycles;

    if (line->branch_count == 0)
        return json_null();

    json_t *targets = must_have(json_array());

    for (size_t i = 0; i < line->branch_count; i++)
        json_array_append_new(targets, must_have(target_to_json(line->branches[i])));
    line_cycles(&cycles, line, CYCLES_ALL);
    return json_pack("{so so so so so so so}", "records", view_json_count(line->records), "left",
                     view_json_count(coverage->taken), "left_percent",
                     view_json_percent(coverage->taken, coverage->blocks), "predicted_percent",
                     view_json_percent(coverage->predicted, coverage->flagged), "cycles", view_json_cycles(&cycles),
                     "ipc", ipc_to_json(coverage->instructions, coverage->cycles), "targets", targets);
}

static json_t *line_to_json(const struct listing *listing, const struct listing_line *line)
{
    const struct coverage *coverage = &line->coverage;
    char bytes[2 * MAX_INSTRUCTION_SIZE + 1];
    struct text digits = text_over(bytes, sizeof bytes);

    for (size_t i = 0; i < line->length; i++)
        text_add(&digits, "%02x", line->bytes[i]);
    return json_pack(
        "{so ss so so so so so so so so so so}", "address", view_json_address(line->place.address), "bytes", bytes,
        "assembly", view_json_text(line->assembly), "file", view_json_text(line->source.file), "line",
        line->source.file != NULL ? view_json_count(line->source.number) : json_null(), "samples",
        view_json_count(line->samples), "sample_percent", view_json_percent(line->period, listing->routine->period),
        "blocks", view_json_count(coverage->blocks), "cover_percent",
        view_json_percent(coverage->blocks, listing->most_blocks), "joined", view_json_count(coverage->entered),
        "joined_percent", view_json_percent(coverage->entered, coverage->at_next_branch), "branch",
        branch_to_json(line));
}

json_t *listing_to_json(const struct flow *flow, const struct listing *listing)
{
    const struct routine *routine = listing->routine;
    json_t *lines = must_have(json_array());

    for (size_t i = 0; i < listing->count; i++)
        json_array_append_new(lines, must_have(line_to_json(listing, &listing->lines[i])));
    return must_have(json_pack("{so so so so so so so sb so}", "start", view_json_place(&routine->start), "size",
                               view_json_count(routine->size), "samples", view_json_count(routine->samples),
                               "sample_percent", view_json_percent(routine->period, flow->period), "records",
                               view_json_count(routine->records), "ipc",
                               ipc_to_json(listing->instructions, listing->cycles), "stray_records",
                               view_json_count(listing->stray_records), "cut", listing->cut, "instructions", lines));
}
