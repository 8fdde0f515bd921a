/* The one place where a run that has been read gets its verdict, and so its exit status. */
#ifndef TOOLS_JUDGE_VERDICT_H
#define TOOLS_JUDGE_VERDICT_H

#include "tools/lbrlab/judge/report.h"

/* Sets the verdict and its reason from all else in the report, and notes where the log's own conclusion differs. */
void decide_verdict(struct run_report *report);

#endif
