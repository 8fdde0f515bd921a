/* A sampling run in words. */
#ifndef TOOLS_JUDGE_SAMPLING_H
#define TOOLS_JUDGE_SAMPLING_H

#include "tools/lbrlab/judge/report.h"

void explain_sampling(const struct line_sink *sink, const struct run_report *report);

#endif
