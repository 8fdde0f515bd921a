/* What a user should know of a perf.data file: what was lost, and what it holds that is not used. */
#ifndef TOOLS_PERFDATA_NOTES_H
#define TOOLS_PERFDATA_NOTES_H

#include "tools/lbrlab/common/strings.h"
#include "tools/lbrlab/perfdata/file.h"

/* After the survey. Each is a sentence without its full stop, and is safe to print. */
void perf_list_notes(const struct perf_file *file, struct strings *notes);

/* Says why the survey found no entry, and returns false. */
bool perf_explain_no_stacks(const struct perf_file *file, struct error *error);

#endif
