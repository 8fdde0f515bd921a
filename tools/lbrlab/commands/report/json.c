#include <math.h>

#include "tools/lbrlab/commands/report/lab.h"
#include "tools/lbrlab/commands/report/summary.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/terminal/print_json.h"

static json_t *share_json(double part, double whole)
{
    return whole > 0 ? json_real(share_of(part, whole)) : json_null();
}

static json_t *cycle_share_json(const struct flow *flow, double cycles)
{
    return share_json(cycles, flow_has_cycle_shares(flow) ? flow->weights.cycles : 0);
}

static json_t *estimate_json(const struct flow *flow, const struct flow_weights *weights, bool has_cycles)
{
    if (flow->weighting != WEIGHTED)
        return json_null();

    json_t *object = json_object();

    json_put(object, "percent", share_json(total_weight(weights), total_weight(&flow->weights)));
    json_put(object, "mispredicted_percent_of_taken",
             share_json(weights->taken[MISPREDICTED], flagged_weight(weights)));
    json_put(object, "cycles_percent", has_cycles ? cycle_share_json(flow, weights->cycles) : json_null());
    json_put(object, "lost_percent", has_cycles ? cycle_share_json(flow, weights->lost) : json_null());
    return object;
}

static void put_counts(json_t *object, const struct flow *flow, const uint64_t counts[PREDICTION_STATES])
{
    json_put(object, "count", json_count(total_count(counts)));
    json_put(object, "percent", json_percent(total_count(counts), flow->records));
    json_put(object, "predicted", json_count(counts[PREDICTED]));
    json_put(object, "mispredicted", json_count(counts[MISPREDICTED]));
    json_put(object, "unflagged", json_count(counts[PREDICTION_UNKNOWN]));
    json_put(object, "mispredicted_percent_of_taken", json_percent(counts[MISPREDICTED], flagged_count(counts)));
}

static void put_figures(json_t *object, const struct flow *flow, const uint64_t counts[PREDICTION_STATES],
                        const struct flow_weights *weights)
{
    put_counts(object, flow, counts);
    json_put(object, "estimate", estimate_json(flow, weights, true));
}

static json_t *row_json(const struct flow *flow, const struct branch_group *row)
{
    const struct row_figures figures = summary_row_figures(row);
    json_t *classes = json_object();
    json_t *object = json_object();

    for (size_t i = 0; i < LBRLAB_CLASS_LIMIT; i++) {
        if (figures.by_class[i] > 0)
            json_put(classes, lbrlab_class_name((enum lbrlab_class)i), json_count(figures.by_class[i]));
    }
    json_put(object, "from", place_json(&row->from));
    json_put(object, "to", place_json(&row->to));
    json_put(object, "classes", classes);
    json_put(object, "aborts", json_count(figures.total.aborts));
    json_put(object, "in_transaction", json_count(figures.total.in_transaction));
    json_put(object, "cycles", cycles_json(&figures.cycles));
    json_put(object, "cycles_not_mispredicted", cycles_json(&figures.next_cycles));
    json_put(object, "cycles_mispredicted", cycles_json(&figures.next_cycles_after_miss));
    json_put(object, "cycles_per_mispredict", json_ratio(figures.lost_cycles, figures.costed_misses));
    json_put(object, "cycles_lost", figures.costed_misses > 0 ? json_count(figures.lost_cycles) : json_null());
    put_figures(object, flow, figures.total.counts, &row->weights);
    return object;
}

static json_t *site_json(const struct flow *flow, const struct branch_group *site)
{
    json_t *object = json_object(), *targets = json_array();
    uint64_t counts[PREDICTION_STATES];

    for (size_t i = 0; i < site->branch_count; i++) {
        const struct flow_branch *branch = site->branches[i];
        json_t *target = json_object();

        json_put(target, "to", place_json(&branch->to));
        json_put(target, "percent_of_site", share_json(total_weight(&branch->weights), total_weight(&site->weights)));
        put_figures(target, flow, branch->counts, &branch->weights);
        json_append(targets, target);
    }
    group_counts(site, counts);
    json_put(object, "site", place_json(&site->from));
    json_put(object, "class", json_text(lbrlab_class_name(site->branches[0]->branch_class)));
    put_figures(object, flow, counts, &site->weights);
    json_put(object, "targets", targets);
    return object;
}

static void put_samples(json_t *object, const struct flow *flow, uint64_t samples, uint64_t period)
{
    json_put(object, "samples", json_count(samples));
    json_put(object, "samples_percent", json_percent(period, flow->period));
}

static json_t *object_json(const struct flow *flow, const struct branch_group *group)
{
    json_t *object = json_object();
    uint64_t counts[PREDICTION_STATES];

    group_counts(group, counts);
    json_put(object, "object", json_text(group->from.object != NULL ? object_path(group->from.object) : NULL));
    put_samples(object, flow, group->samples, group->period);
    put_figures(object, flow, counts, &group->weights);
    return object;
}

static json_t *function_json(const struct flow *flow, const struct branch_group *group)
{
    json_t *object = object_json(flow, group);

    json_put(object, "symbol", json_text(group->from.symbol != NULL ? symbol_name(group->from.symbol) : NULL));
    return object;
}

static json_t *process_json(const struct branch_summary *summary, const struct flow_process *process)
{
    json_t *object = json_object();

    json_put(object, "comm", json_text(process->name));
    json_put(object, "pid", summary->facts->is_log ? json_null() : json_integer((int32_t)process->pid));
    put_samples(object, summary->flow, process->samples, process->period);
    put_counts(object, summary->flow, process->counts);
    json_put(object, "estimate", estimate_json(summary->flow, &process->weights, false));
    return object;
}

static json_t *block_json(const struct flow *flow, const struct flow_block *block)
{
    const bool has_code = block->instructions > 0;
    const struct place start = flow_block_start(block);
    json_t *object = json_object();

    json_put(object, "start", place_json(&start));
    json_put(object, "end", place_json(flow_block_end(block)));
    json_put(object, "runs", json_count(flow_block_count(block)));
    json_put(object, "predicted", json_count(block->counts[PREDICTED]));
    json_put(object, "timed_runs", json_count(block->timed));
    json_put(object, "cycles", json_count(block->cycles));
    json_put(object, "cycles_percent", cycle_share_json(flow, block->weight));
    json_put(object, "mean_cycles", json_ratio(block->cycles, block->timed));
    json_put(object, "mean_cycles_after_mispredict", json_ratio(block->cycles_after_miss, block->timed_after_miss));
    json_put(object, "instructions", has_code ? json_count(block->instructions) : json_null());
    json_put(object, "ipc",
             has_code ? json_ratio((uint64_t)block->timed * block->instructions, block->cycles) : json_null());
    return object;
}

static json_t *json_if_known(double estimate)
{
    return isnan(estimate) ? json_null() : json_real(estimate);
}

static json_t *gap_json(const struct mispredict_gap *gap)
{
    if (!gap->counted)
        return json_null();

    json_t *object = json_object();

    json_put(object, "counted", json_count(gap->mispredicts));
    json_put(object, "basis", json_text(gap->basis));
    json_put(object, "estimated_taken", json_if_known(gap->taken));
    json_put(object, "explained", json_if_known(gap->explained));
    json_put(object, "unexplained", json_if_known(gap->unexplained));
    return object;
}

static json_t *classes_json(const struct branch_summary *summary)
{
    json_t *classes = json_object();

    for (size_t i = 0; i < LBRLAB_CLASS_LIMIT; i++) {
        if (total_count(summary->classes[i].counts) == 0)
            continue;

        json_t *figures = json_object();

        put_figures(figures, summary->flow, summary->classes[i].counts, &summary->classes[i].weights);
        json_put(classes, lbrlab_class_name((enum lbrlab_class)i), figures);
    }
    return classes;
}

static json_t *totals_json(const struct branch_summary *summary)
{
    const struct flow *flow = summary->flow;
    json_t *object = json_object();

    json_put(object, "samples", json_count(flow->samples));
    json_put(object, "cycles", json_count(flow->cycles));
    json_put(object, "classes", classes_json(summary));
    json_put(object, "forward", json_count(summary->forward.count));
    json_put(object, "backward", json_count(summary->backward.count));
    json_put(object, "cond_forward", json_count(summary->cond_forward.count));
    json_put(object, "cond_backward", json_count(summary->cond_backward.count));
    json_put(object, "cross_4k", json_count(summary->crossing_4k.count));
    json_put(object, "cross_2m", json_count(summary->crossing_2m.count));
    json_put(object, "counted_mispredicts", gap_json(&summary->gap));
    put_figures(object, flow, flow->counts, &flow->weights);
    return object;
}

static void print_item(size_t index, json_t *item)
{
    print_json_piece(index > 0 ? ",\n    " : "\n    ", item, JSON_ON_ONE_LINE);
}

static void print_groups(const char *key, const struct flow *flow, const struct ranking *ranking,
                         json_t *(*json_of)(const struct flow *, const struct branch_group *))
{
    printf(",\n  \"%s\": [", key);
    for (size_t i = 0; i < ranking->count; i++)
        print_item(i, json_of(flow, &ranking->groups[i]));
    fputs("\n  ]", stdout);
}

/* Row by row, since the whole document would take far more memory than the profile. */
void summary_print_json(const struct branch_summary *summary, const struct view *view)
{
    print_json_piece("{\n  \"input\": ", input_json(view->inputs[0].recording, NOTES_WITH_FILES), JSON_ON_ONE_LINE);
    print_json_piece(",\n  \"sort\": ", json_text(report_sort_names[summary->sort]), JSON_ON_ONE_LINE);
    print_json_piece(",\n  \"totals\": ", totals_json(summary), JSON_ON_ONE_LINE);
    print_groups("branches", summary->flow, &summary->rows, row_json);
    print_groups("indirect", summary->flow, &summary->indirect, site_json);
    print_groups("functions", summary->flow, &summary->functions, function_json);
    print_groups("objects", summary->flow, &summary->objects, object_json);
    fputs(",\n  \"processes\": [", stdout);
    for (size_t i = 0; i < summary->process_count; i++)
        print_item(i, process_json(summary, summary->flow->processes[i]));
    fputs("\n  ],\n  \"blocks\": [", stdout);
    for (size_t i = 0; i < summary->block_count; i++)
        print_item(i, block_json(summary->flow, summary->blocks[i]));
    fputs("\n  ]", stdout);
    if (summary->facts->is_log)
        lab_print_json(view);
    fputs("\n}\n", stdout);
}
