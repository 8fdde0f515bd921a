/* The one place where a run that has been read gets its verdict, and so its exit status. */
#ifndef COMMANDS_CHECK_VERDICT_H
#define COMMANDS_CHECK_VERDICT_H

#include "tools/lbrlab/commands/check/report.h"

/* Sets the verdict and its reason from all else in the report, and notes where the log's own conclusion differs. */
void decide_verdict(struct run_report *report);

#endif
