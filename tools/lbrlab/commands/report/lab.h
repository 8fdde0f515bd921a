/* The part of a report that only a log has: each point's figures, and the paths of a trace. */
#ifndef COMMANDS_REPORT_LAB_H
#define COMMANDS_REPORT_LAB_H

#include "tools/lbrlab/commands/shared/view.h"
#include "tools/lbrlab/lab/results.h"

void lab_print_text(const struct lab_results *results, const struct view *view);
void lab_print_csv(const struct lab_results *results);
/* Further members of an object that is being written, each after a comma. */
void lab_print_json(const struct view *view);

#endif
