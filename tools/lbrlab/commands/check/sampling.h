/* What `lbrlab check` says of a run that has a sampling session. */
#ifndef COMMANDS_CHECK_SAMPLING_H
#define COMMANDS_CHECK_SAMPLING_H

#include "tools/lbrlab/commands/check/report.h"

void explain_sampling(const struct line_sink *sink, const struct run_report *report);

#endif
