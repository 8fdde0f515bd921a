#include "tools/lbrlab/commands/report/summary.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "tools/lbrlab/profile/calibration.h"
#include "tools/lbrlab/profile/totals.h"
#include "tools/lbrlab/profile/weighting.h"

enum {
    DEFAULT_ROWS = 25,
    DEFAULT_TOTALS = 10,
    DEFAULT_SHORT_LIST = 5,
};

const char *const report_sort_names[] = {"symbol", "addr", "mispredicts", "lost", "cycles", NULL};

enum rank_order order_of_sort(enum report_sort sort)
{
    static const enum rank_order orders[] = {
        [SORT_SYMBOL] = RANK_TAKEN, [SORT_ADDRESS] = RANK_TAKEN, [SORT_MISPREDICTS] = RANK_MISPREDICTS,
        [SORT_LOST] = RANK_LOST,    [SORT_CYCLES] = RANK_CYCLES,
    };

    return orders[sort];
}

static void add_branch(struct branch_figures *figures, const struct flow_branch *branch)
{
    for (size_t state = 0; state < PREDICTION_STATES; state++)
        figures->counts[state] += branch->counts[state];
    figures->aborts += branch->aborts;
    figures->in_transaction += branch->in_transaction;
    add_weights(&figures->weights, &branch->weights);
}

struct row_figures summary_row_figures(const struct branch_group *row)
{
    struct row_figures figures = {0};

    for (size_t i = 0; i < row->branch_count; i++) {
        const struct flow_branch *branch = row->branches[i];
        uint32_t cost;

        add_branch(&figures.total, branch);
        figures.by_class[branch->branch_class] += flow_branch_count(branch);
        cycle_histogram_add_own(&figures.cycles, &branch->cycles);
        cycle_histogram_add(&figures.next_cycles, &branch->cycles, CYCLES_NEXT);
        cycle_histogram_add(&figures.next_cycles_after_miss, &branch->cycles, CYCLES_NEXT_AFTER_MISS);
        if (branch_miss_cost(branch, &cost)) {
            figures.costed_misses += branch->counts[MISPREDICTED];
            figures.lost_cycles += branch->counts[MISPREDICTED] * cost;
        }
    }
    return figures;
}

static void add_record_total(struct record_total *total, const struct flow_branch *branch)
{
    total->count += flow_branch_count(branch);
    total->weight += total_weight(&branch->weights);
}

static void add_totals(struct branch_summary *summary)
{
    for (size_t i = 0; i < summary->flow->branch_count; i++) {
        const struct flow_branch *branch = summary->flow->branches[i];

        add_branch(&summary->classes[branch->branch_class], branch);
        add_record_total(branch->backward ? &summary->backward : &summary->forward, branch);
        if (branch->branch_class == LBRLAB_COND)
            add_record_total(branch->backward ? &summary->cond_backward : &summary->cond_forward, branch);
        if (branch->crosses_4k || branch->crosses_2m)
            add_record_total(branch->crosses_4k ? &summary->crossing_4k : &summary->crossing_2m, branch);
    }
}

static double if_precise(double estimate, double margin)
{
    return 100 * margin <= TOLERANCE_PERCENT * estimate ? estimate : (double)NAN;
}

static void measure_gap(struct branch_summary *summary, struct recording *recording)
{
    const struct flow *flow = summary->flow;
    struct mispredict_gap *gap = &summary->gap;

    gap->counted =
        !summary->facts->has_some_files && sum_of_counter(summary->facts, TOTAL_MISPREDICTS, &gap->mispredicts);
    gap->taken = gap->explained = gap->unexplained = NAN;
    if (!gap->counted || flagged_count(flow->counts) == 0)
        return;

    const struct calibration calibration = calibrate(recording);
    const double taken = calibration.scale * total_weight(&flow->weights);
    const double explained = fmin(calibration.scale * flow->weights.taken[MISPREDICTED], (double)gap->mispredicts);
    const double margin = calibration.scale * flow->mispredicted_margin + calibration.doubt * explained;

    if (calibration.scale == 0)
        return;
    gap->taken = if_precise(taken, calibration.scale * flow->taken_margin + calibration.doubt * taken);
    gap->explained = if_precise(explained, margin);
    gap->unexplained = if_precise((double)gap->mispredicts - explained, margin);
    gap->basis = isnan(gap->taken) ? NULL : calibration.basis;
}

static struct ranking rank(const struct view *view, enum grouping grouping, enum rank_order order, size_t usual)
{
    return rank_branches(recording_flow(view->inputs[0].recording),
                         (struct rank_request){.grouping = grouping,
                                               .order = order,
                                               .symbol = grouping != GROUP_OBJECT ? view->symbol : NULL,
                                               .most = view_limit(view, view->json ? SIZE_MAX : usual)});
}

void summary_make(struct branch_summary *summary, const struct view *view, enum report_sort sort)
{
    const struct flow *flow = recording_flow(view->inputs[0].recording);
    const enum rank_order order = order_of_sort(sort), order_of_totals = order != RANK_TAKEN ? order : RANK_SAMPLES;
    const size_t most = view_limit(view, view->json ? SIZE_MAX : DEFAULT_TOTALS);

    *summary = (struct branch_summary){
        .facts = recording_facts(view->inputs[0].recording),
        .flow = flow,
        .sort = sort,
        .rows = rank(view, sort == SORT_SYMBOL ? GROUP_SYMBOLS : GROUP_NONE, order, DEFAULT_ROWS),
        .indirect = rank(view, GROUP_INDIRECT_SITE, order, DEFAULT_SHORT_LIST),
        .functions = rank(view, GROUP_FUNCTION, order_of_totals, DEFAULT_TOTALS),
        .objects = rank(view, GROUP_OBJECT, order_of_totals, DEFAULT_TOTALS),
        .most_targets = view_limit(view, view->json ? SIZE_MAX : DEFAULT_SHORT_LIST),
        .process_count = MIN(flow->process_count, most),
    };
    if (!view->json && order != RANK_LOST && order != RANK_MISPREDICTS)
        summary->costliest = rank(view, GROUP_NONE, RANK_LOST, DEFAULT_SHORT_LIST);
    summary->blocks = rank_blocks(flow, view->symbol, most, &summary->block_total);
    summary->block_count = MIN(summary->block_total, most);
    add_totals(summary);
    measure_gap(summary, view->inputs[0].recording);
}

void summary_clear(struct branch_summary *summary)
{
    ranking_clear(&summary->rows);
    ranking_clear(&summary->costliest);
    ranking_clear(&summary->indirect);
    ranking_clear(&summary->functions);
    ranking_clear(&summary->objects);
    free(summary->blocks);
}
