/* The parts of a report's text. */
#ifndef COMMANDS_REPORT_TABLES_H
#define COMMANDS_REPORT_TABLES_H

#include "tools/lbrlab/commands/report/summary.h"
#include "tools/lbrlab/terminal/grid.h"

/* Empty if `whole` is 0. */
void add_share(struct text_grid *grid, const char *title, double part, double whole);
/* Of all cycles; empty unless the flow has such shares. */
void add_cycle_share(struct text_grid *grid, const char *title, const struct flow *flow, double cycles);
void add_mispredict_rate(struct text_grid *grid, const struct branch_summary *summary,
                         const double taken[PREDICTION_STATES]);

/* Tables of branches. */
void print_rows(const struct branch_summary *summary);
void print_costliest(const struct branch_summary *summary);
void print_indirect(const struct branch_summary *summary);
void print_blocks(const struct branch_summary *summary);

/* Tables of totals. */
void print_kinds(const struct branch_summary *summary);
void print_owners(const struct branch_summary *summary);

#endif
