#include "tools/lbrlab/commands/report/tables.h"
#include "tools/lbrlab/profile/weighting.h"
#include "tools/lbrlab/terminal/messages.h"

void add_share(struct text_grid *grid, const char *title, double part, double whole)
{
    grid_add(grid, title, whole > 0, "%.2f%%", share_of(part, whole));
}

void add_cycle_share(struct text_grid *grid, const char *title, const struct flow *flow, double cycles)
{
    add_share(grid, title, cycles, flow_has_cycle_shares(flow) && cycles > 0 ? flow->weights.cycles : 0);
}

void add_mispredict_rate(struct text_grid *grid, const struct branch_summary *summary,
                         const double taken[PREDICTION_STATES])
{
    add_share(grid, "mispredicted of taken", taken[MISPREDICTED],
              has_mispredict_rates(summary->facts, summary->flow) ? taken[MISPREDICTED] + taken[PREDICTED] : 0);
}

static void print_head(const struct branch_summary *summary)
{
    const struct recording_facts *facts = summary->facts;
    struct text filter = LOCAL_TEXT(TEXT_LINE_SIZE);

    printf("%s: %lu records in %lu samples", safe_text(facts->path), summary->flow->records, summary->flow->samples);
    printf("%s%s%s%s\n", facts->event[0] != '\0' ? " of " : "", facts->event, facts->cpu[0] != '\0' ? " on " : "",
           facts->cpu);
    filter_add_words(&filter, facts->filter);
    if (facts->call_stack)
        puts("The records are call stacks: a count is how often a call was open, not how often it was made.");
    else if (!filter_keeps_every_branch(facts->filter))
        printf("Only some branches were recorded (%s), so cycles run from one of those to the next.\n", filter.data);
    if (facts->synthetic)
        puts("Mispredicts and cycles are synthetic: they come from the virtual LBR.");
}

void summary_print_text(const struct branch_summary *summary)
{
    print_head(summary);
    print_rows(summary);
    printf("  %s\n", weighting_sentence(summary->flow->weighting));
    print_costliest(summary);
    print_indirect(summary);
    print_kinds(summary);
    print_owners(summary);
    print_blocks(summary);
}
