#include <math.h>

#include "tools/lbrlab/commands/report/tables.h"
#include "tools/lbrlab/terminal/colour.h"
#include "tools/lbrlab/terminal/messages.h"

static void add_total(struct text_grid *grid, const struct flow *flow, const char *name, struct record_total total)
{
    add_share(grid, "share", total.weight, total_weight(&flow->weights));
    grid_add(grid, "count", true, "%lu", total.count);
    grid_add_text(grid, "kind", name);
}

static void add_kind(struct text_grid *grid, const struct branch_summary *summary, const char *name,
                     const uint64_t *counts, const struct flow_weights *weights, uint64_t aborts)
{
    add_total(grid, summary->flow, name, (struct record_total){total_count(counts), total_weight(weights)});
    add_mispredict_rate(grid, summary, weights->taken);
    add_cycle_share(grid, "lost", summary->flow, weights->lost);
    grid_add(grid, "aborts", aborts > 0, "%lu", aborts);
}

static void print_gap(const struct mispredict_gap *gap)
{
    if (!gap->counted)
        return;
    printf("\n  The counters saw %lu mispredicts, of branches taken or not.\n", gap->mispredicts);
    if (gap->basis != NULL)
        printf("  About %.0f branches were taken, going by the count of %s.\n", gap->taken, gap->basis);
    if (isnan(gap->explained))
        puts("  These records cannot tell within 5% how many of the mispredicts were of taken branches.");
    else
        printf("  Taken branches explain about %.0f of the mispredicts.\n", gap->explained);
    if (!isnan(gap->unexplained))
        printf("  That leaves about %.0f unexplained: branches that were predicted taken, but fell through.\n",
               gap->unexplained);
}

void print_kinds(const struct branch_summary *summary)
{
    const struct flow *flow = summary->flow;
    struct text_grid grid = {0};

    for (enum lbrlab_class kind = 0; kind < LBRLAB_CLASS_LIMIT; kind++) {
        const struct branch_figures *figures = &summary->classes[kind];

        if (total_count(figures->counts) > 0)
            add_kind(&grid, summary, lbrlab_class_name(kind), figures->counts, &figures->weights, figures->aborts);
    }
    add_kind(&grid, summary, "all", flow->counts, &flow->weights, 0);
    print_heading("Totals");
    grid_print(&grid);
    putchar('\n');
    add_total(&grid, flow, "forward", summary->forward);
    add_total(&grid, flow, "backward", summary->backward);
    if (total_count(summary->classes[LBRLAB_COND].counts) > 0) {
        add_total(&grid, flow, "cond forward", summary->cond_forward);
        add_total(&grid, flow, "cond backward", summary->cond_backward);
    }
    add_total(&grid, flow, "to another 4 KiB page within 2 MiB", summary->crossing_4k);
    add_total(&grid, flow, "to another 2 MiB page", summary->crossing_2m);
    grid_print(&grid);
    print_gap(&summary->gap);
}

static void add_owned(struct text_grid *grid, const struct branch_summary *summary, uint64_t period,
                      const uint64_t *counts, const struct flow_weights *weights)
{
    const struct flow *flow = summary->flow;

    grid_add_percent(grid, "samples", period, flow->period);
    add_cycle_share(grid, "cycles", flow, weights->cycles);
    add_share(grid, "branches", total_weight(weights), total_weight(&flow->weights));
    grid_add(grid, "count", true, "%lu", total_count(counts));
    add_mispredict_rate(grid, summary, weights->taken);
    add_cycle_share(grid, "lost", flow, weights->lost);
}

static void print_groups(const struct branch_summary *summary, const struct ranking *groups, bool are_functions)
{
    struct text_grid grid = {0};

    for (const struct branch_group *group = groups->groups; group < groups->groups + groups->count; group++) {
        uint64_t counts[PREDICTION_STATES];

        group_counts(group, counts);
        add_owned(&grid, summary, group->period, counts, &group->weights);
        grid_add_text(&grid, "function", are_functions ? short_name(symbol_name(group->from.symbol)) : "");
        grid_add_text(&grid, "object", object_name(group->from.object));
    }
    print_heading(are_functions ? "Totals by function" : "Totals by object");
    grid_print(&grid);
    print_rest(groups->total, groups->count);
}

static void print_processes(const struct branch_summary *summary)
{
    struct text_grid grid = {0};

    for (size_t i = 0; i < summary->process_count; i++) {
        const struct flow_process *process = summary->flow->processes[i];

        add_owned(&grid, summary, process->period, process->counts, &process->weights);
        grid_add(&grid, "pid", !summary->facts->is_log, "%d", (int32_t)process->pid);
        grid_add_text(&grid, summary->facts->is_log ? "benchmark" : "command", process->name);
    }
    print_heading(summary->facts->is_log ? "Totals by benchmark" : "Totals by process");
    grid_print(&grid);
    print_rest(summary->flow->process_count, summary->process_count);
}

static bool has_named_function(const struct ranking *functions)
{
    for (size_t i = 0; i < functions->count; i++) {
        if (functions->groups[i].from.symbol != NULL)
            return true;
    }
    return false;
}

/* A table is left out if it would only repeat another. */
void print_owners(const struct branch_summary *summary)
{
    if (summary->flow->process_count > 1)
        print_processes(summary);
    if (summary->objects.total > 1)
        print_groups(summary, &summary->objects, false);
    if (has_named_function(&summary->functions))
        print_groups(summary, &summary->functions, true);
}
