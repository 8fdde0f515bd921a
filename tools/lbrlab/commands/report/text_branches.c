#include "tools/lbrlab/commands/report/tables.h"
#include "tools/lbrlab/profile/totals.h"
#include "tools/lbrlab/terminal/colour.h"
#include "tools/lbrlab/terminal/messages.h"

static void add_classes(struct text_grid *grid, const struct row_figures *figures)
{
    struct text text = LOCAL_TEXT(TEXT_LINE_SIZE);

    for (size_t i = 0; i < LBRLAB_CLASS_LIMIT; i++) {
        if (figures->by_class[i] > 0)
            text_add(&text, "%s%s", text.length > 0 ? "," : "", lbrlab_class_name((enum lbrlab_class)i));
    }
    grid_add_text(grid, "class", text.data);
}

static void add_cycles(struct text_grid *grid, const char *title, const struct cycle_histogram *cycles, bool wanted)
{
    grid_add(grid, title, wanted && cycles->count > 0, "%u/%u%s", cycle_percentile(cycles, 50),
             cycle_percentile(cycles, 90), cycle_saturated_count(cycles) > 0 ? "!" : "");
}

static const char *end_of_row(const struct place *place, bool by_address)
{
    return by_address || place->symbol == NULL ? place_text(place) : short_name(symbol_name(place->symbol));
}

static const char *line_of(const struct place *place)
{
    return source_line_name(object_line(place->object, place->address));
}

/* Where there is no symbol, the place's own text names the object. */
static const char *objects_of(const struct branch_group *row)
{
    const char *from = object_name(row->from.object), *to = object_name(row->to.object);

    if (row->from.symbol == NULL && row->to.symbol == NULL)
        return "";
    return row->from.object == row->to.object ? from : intern_format("%s > %s", from, to);
}

static void add_ends(struct text_grid *grid, const struct branch_group *row, bool by_address)
{
    grid_add_text(grid, "from", end_of_row(&row->from, by_address));
    grid_add_text(grid, "to", end_of_row(&row->to, by_address));
    grid_add_text(grid, "line", by_address ? line_of(&row->from) : "");
    grid_add_text(grid, "object", objects_of(row));
}

static void print_legend(const struct branch_summary *summary, uint64_t saturated)
{
    const struct flow *flow = summary->flow;
    const bool has_flags = flagged_count(flow->counts) > 0;

    if (!has_flags)
        puts("  The records do not say whether they were predicted.");
    else if (has_mispredict_rates(summary->facts, flow))
        puts("  Mispredicts are a share of taken branches: the LBR never sees one that falls through.");
    else
        puts("  Samples of mispredicts favour the records that have them, so no rate is given.");
    if (has_flags && flow->counts[PREDICTION_UNKNOWN] > 0)
        printf("  %lu records have no prediction flag, and are left out of those shares.\n",
               flow->counts[PREDICTION_UNKNOWN]);
    if (flow->cycles > 0)
        puts("  Cycles are the median/90th percentile since the record before.");
    if (flow->cycles > 0 && has_flags)
        puts("  Predicted and missed are those of the next record, where the cost of a mispredict shows.");
    if (saturated > 0)
        printf("  ! %lu counts here are saturated at %d; the true times are longer.\n", saturated, CYCLES_SATURATED);
}

static const char *heading_of_mispredicts(const struct flow *flow, enum report_sort sort)
{
    return sort == SORT_LOST && flow->weights.lost > 0 ? "Mispredicts that lose most cycles"
                                                       : "Branches that mispredict most";
}

static void print_mispredicts(const struct branch_summary *summary, const struct ranking *rows, enum report_sort sort)
{
    const struct flow *flow = summary->flow;
    struct text_grid grid = {0};
    bool has_borrowed_cost = false;

    for (const struct branch_group *row = rows->groups; row < rows->groups + rows->count; row++) {
        const struct flow_branch *branch = row->branches[0];
        uint32_t cost;
        const bool has_cost = branch_miss_cost(branch, &cost);

        has_borrowed_cost |= !has_cost && row->weights.lost > 0;
        add_cycle_share(&grid, "lost", flow, has_cost ? row->weights.lost : 0);
        grid_add(&grid, "cycles a miss", has_cost, "%u", cost);
        add_share(&grid, "of all misses", row->weights.taken[MISPREDICTED], flow->weights.taken[MISPREDICTED]);
        grid_add(&grid, "misses", true, "%lu", branch->counts[MISPREDICTED]);
        add_mispredict_rate(&grid, summary, row->weights.taken);
        grid_add_text(&grid, "class", lbrlab_class_name(branch->branch_class));
        add_ends(&grid, row, true);
    }
    print_heading(heading_of_mispredicts(flow, sort));
    grid_print(&grid);
    print_rest(rows->total, rows->count);
    if (rows->total == 0)
        puts(flagged_count(flow->counts) > 0 ? "  No record was mispredicted."
                                             : "  The records do not say whether they were predicted.");
    if (flow->weights.lost > 0)
        printf("  A miss costs what it adds to the median of the next record.%s\n",
               flow_has_cycle_shares(flow) ? " Lost is a share of all cycles." : "");
    if (has_borrowed_cost && sort == SORT_LOST)
        puts("  Where that is not known, a branch is ranked at the mean cost of the others.");
}

void print_costliest(const struct branch_summary *summary)
{
    if (summary->costliest.count > 0)
        print_mispredicts(summary, &summary->costliest, SORT_LOST);
}

void print_rows(const struct branch_summary *summary)
{
    const struct flow *flow = summary->flow;
    const struct ranking *rows = &summary->rows;
    struct text_grid grid = {0};
    uint64_t saturated = 0;

    if (summary->sort == SORT_MISPREDICTS || summary->sort == SORT_LOST) {
        print_mispredicts(summary, rows, summary->sort);
        return;
    }
    for (const struct branch_group *row = rows->groups; row < rows->groups + rows->count; row++) {
        const struct row_figures figures = summary_row_figures(row);
        const uint64_t *counts = figures.total.counts;

        saturated += cycle_saturated_count(&figures.cycles);
        add_cycle_share(&grid, "of all cycles", flow, summary->sort == SORT_CYCLES ? row->weights.cycles : 0);
        add_share(&grid, "share", total_weight(&row->weights), total_weight(&flow->weights));
        grid_add(&grid, "count", true, "%lu", total_count(counts));
        add_classes(&grid, &figures);
        add_mispredict_rate(&grid, summary, row->weights.taken);
        add_cycles(&grid, "cycles", &figures.cycles, true);
        add_cycles(&grid, "predicted", &figures.next_cycles, counts[PREDICTED] > 0);
        add_cycles(&grid, "missed", &figures.next_cycles_after_miss, true);
        grid_add(&grid, "aborts", figures.total.aborts > 0, "%lu", figures.total.aborts);
        add_ends(&grid, row, summary->sort != SORT_SYMBOL);
    }
    print_heading(summary->sort == SORT_SYMBOL    ? "Branches by symbol"
                  : summary->sort == SORT_ADDRESS ? "Branches by address"
                                                  : "Branches by the cycles before them");
    grid_print(&grid);
    print_rest(rows->total, rows->count);
    print_legend(summary, saturated);
}

static void add_target(struct text_grid *grid, const struct branch_summary *summary, const struct branch_group *site,
                       const struct flow_branch *branch)
{
    const bool is_first = branch == site->branches[0];

    if (is_first)
        add_share(grid, "share", total_weight(&site->weights), total_weight(&summary->flow->weights));
    else
        grid_add(grid, "share", true, GRID_BLANK);
    grid_add_text(grid, "class", is_first ? lbrlab_class_name(branch->branch_class) : GRID_BLANK);
    grid_add_text(grid, "from", is_first ? place_text(&site->from) : GRID_BLANK);
    grid_add_text(grid, "line", is_first ? line_of(&site->from) : GRID_BLANK);
    add_share(grid, "goes", total_weight(&branch->weights), total_weight(&site->weights));
    grid_add_text(grid, "to", place_text(&branch->to));
    grid_add(grid, "count", true, "%lu", flow_branch_count(branch));
    add_mispredict_rate(grid, summary, branch->weights.taken);
}

void print_indirect(const struct branch_summary *summary)
{
    const struct ranking *sites = &summary->indirect;
    struct text_grid grid = {0};
    size_t more_targets = 0;

    if (sites->count == 0)
        return;
    for (const struct branch_group *site = sites->groups; site < sites->groups + sites->count; site++) {
        for (size_t i = 0; i < site->branch_count && i < summary->most_targets; i++)
            add_target(&grid, summary, site, site->branches[i]);
        more_targets += site->branch_count > summary->most_targets ? site->branch_count - summary->most_targets : 0;
    }
    print_heading("Where indirect branches go");
    grid_print(&grid);
    if (more_targets > 0)
        printf("  These have %zu more target%s; --top 0 shows all.\n", more_targets, plural(more_targets));
    print_rest(sites->total, sites->count);
}

static void add_ratio(struct text_grid *grid, const char *title, uint64_t part, uint64_t whole, int decimals)
{
    grid_add(grid, title, part > 0 && whole > 0, "%.*f", decimals, ratio_of(part, whole));
}

void print_blocks(const struct branch_summary *summary)
{
    const struct flow *flow = summary->flow;
    struct text_grid grid = {0};

    if (summary->block_count == 0)
        return;
    for (size_t i = 0; i < summary->block_count; i++) {
        const struct flow_block *block = summary->blocks[i];
        const struct place start = flow_block_start(block);

        add_cycle_share(&grid, "share", flow, block->weight);
        grid_add(&grid, "cycles", block->cycles > 0, "%lu", block->cycles);
        grid_add(&grid, "runs", true, "%lu", flow_block_count(block));
        add_ratio(&grid, "mean", block->cycles, block->timed, 1);
        add_ratio(&grid, "after a miss", block->cycles_after_miss, block->timed_after_miss, 1);
        grid_add(&grid, "instructions", block->instructions > 0, "%u", block->instructions);
        add_ratio(&grid, "IPC", (uint64_t)block->timed * block->instructions, block->cycles, 2);
        grid_add_text(&grid, "start", place_text(&start));
        grid_add_text(&grid, "end", place_text(flow_block_end(block)));
        grid_add_text(&grid, "line", line_of(flow_block_end(block)));
    }
    print_heading(flow->cycles == 0             ? "Blocks that ran most often (the records have no cycle counts)"
                  : flow_has_cycle_shares(flow) ? "Blocks that cost most cycles"
                                                : "Blocks with most cycles in the records");
    grid_print(&grid);
    print_rest(summary->block_total, summary->block_count);
}
