#include "tools/lbrlab/commands/report/summary.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/common/memory.h"

static json_t *with_figures(json_t *object, const uint64_t counts[PREDICTION_STATES], uint64_t records)
{
    const uint64_t count = flagged_count(counts) + counts[PREDICTION_UNKNOWN];

    json_object_update_new(must_have(object),
                           json_pack("{so so so so so so}", "count", view_json_count(count), "percent",
                                     view_json_percent(count, records), "predicted", view_json_count(counts[PREDICTED]),
                                     "mispredicted", view_json_count(counts[MISPREDICTED]), "unflagged",
                                     view_json_count(counts[PREDICTION_UNKNOWN]), "mispredicted_percent_of_taken",
                                     view_json_percent(counts[MISPREDICTED], flagged_count(counts))));
    return object;
}

static json_t *end_of_row(const struct place *place, bool by_address)
{
    struct place end = *place;

    if (!by_address && end.symbol != NULL)
        end.address = end.symbol->start;
    return view_json_place(&end);
}

static json_t *row_json(const struct branch_summary *summary, const struct summary_row *row)
{
    json_t *classes = must_have(json_object());
    struct row_figures figures;

    summary_row_figures(row, &figures);
    for (size_t i = 0; i < LBRLAB_CLASS_LIMIT; i++) {
        if (figures.by_class[i] > 0)
            json_object_set_new(classes, lbrlab_class_name((enum lbrlab_class)i), view_json_count(figures.by_class[i]));
    }
    return with_figures(
        json_pack("{so so so so so so so so}", "from", end_of_row(&row->branches[0]->from, summary->by_address), "to",
                  end_of_row(&row->branches[0]->to, summary->by_address), "classes", classes, "aborts",
                  view_json_count(figures.total.aborts), "in_transaction",
                  view_json_count(figures.total.in_transaction), "cycles", view_json_cycles(&figures.cycles),
                  "cycles_not_mispredicted", view_json_cycles(&figures.predicted_cycles), "cycles_mispredicted",
                  view_json_cycles(&figures.mispredicted_cycles)),
        figures.total.counts, summary->flow->records);
}

static json_t *ratio_json(double part, uint64_t whole)
{
    return part > 0 && whole > 0 ? json_real(part / (double)whole) : json_null();
}

static json_t *block_json(const struct flow *flow, const struct flow_block *block)
{
    return json_pack("{so so so so so so so so so so so}", "start", view_json_place(&block->start), "end",
                     view_json_place(&block->end), "runs", view_json_count(flow_block_count(block)), "predicted",
                     view_json_count(block->counts[PREDICTED]), "timed_runs", view_json_count(block->timed), "cycles",
                     view_json_count(block->cycles), "cycles_percent", view_json_percent(block->cycles, flow->cycles),
                     "mean_cycles", ratio_json((double)block->cycles, block->timed), "mean_cycles_after_mispredict",
                     ratio_json((double)block->cycles_after_miss, block->timed_after_miss), "instructions",
                     block->instructions > 0 ? view_json_count(block->instructions) : json_null(), "ipc",
                     ratio_json((double)block->timed * block->instructions, block->cycles));
}

static json_t *gap_json(const struct mispredict_gap *gap)
{
    if (!gap->counted)
        return json_null();
    if (gap->basis == NULL)
        return json_pack("{so sn sn sn sn}", "counted", view_json_count(gap->mispredicts), "basis", "estimated_taken",
                         "explained", "unexplained");
    return json_pack("{so ss sf sf sf}", "counted", view_json_count(gap->mispredicts), "basis", gap->basis,
                     "estimated_taken", gap->taken, "explained", gap->explained, "unexplained",
                     (double)gap->mispredicts - gap->explained);
}

static json_t *totals_json(const struct branch_summary *summary)
{
    const struct flow *flow = summary->flow;
    json_t *classes = must_have(json_object());

    for (size_t i = 0; i < LBRLAB_CLASS_LIMIT; i++) {
        if (summary->classes[i].count > 0)
            json_object_set_new(classes, lbrlab_class_name((enum lbrlab_class)i),
                                with_figures(json_object(), summary->classes[i].counts, flow->records));
    }
    return with_figures(
        json_pack("{so so so so so so so so so so}", "samples", view_json_count(flow->samples), "cycles",
                  view_json_count(flow->cycles), "classes", classes, "forward",
                  view_json_count(flow->records - summary->backward), "backward", view_json_count(summary->backward),
                  "cond_forward", view_json_count(summary->classes[LBRLAB_COND].count - summary->cond_backward),
                  "cond_backward", view_json_count(summary->cond_backward), "cross_4k",
                  view_json_count(summary->crossing_4k), "cross_2m", view_json_count(summary->crossing_2m),
                  "counted_mispredicts", gap_json(&summary->gap)),
        flow->counts, flow->records);
}

/* Row by row, since the whole document would take far more memory than the profile. */
void summary_print_json(const struct branch_summary *summary, const struct view_options *options, json_t *input)
{
    const size_t most = options->top != 0 ? options->top : SIZE_MAX;

    fputs("{\n  \"input\": ", stdout);
    view_put_json(input);
    printf(",\n  \"sort\": \"%s\",\n  \"totals\": ", summary->by_address ? "addr" : "symbol");
    view_put_json(totals_json(summary));
    fputs(",\n  \"branches\": [", stdout);
    for (size_t i = 0; i < summary->row_count && i < most; i++) {
        fputs(i > 0 ? ",\n    " : "\n    ", stdout);
        view_put_json(row_json(summary, &summary->rows[i]));
    }
    fputs("\n  ],\n  \"blocks\": [", stdout);
    for (size_t i = 0; i < summary->block_count && i < most; i++) {
        fputs(i > 0 ? ",\n    " : "\n    ", stdout);
        view_put_json(block_json(summary->flow, summary->blocks[i]));
    }
    fputs("\n  ]\n}\n", stdout);
}
