/* The records between the samples: what the processes and the kernel did, and what was lost. */
#ifndef TOOLS_PERFDATA_SIDEBAND_H
#define TOOLS_PERFDATA_SIDEBAND_H

#include "tools/lbrlab/perfdata/records.h"

/* Takes any record but a sample, during the survey. `ordinal` numbers it. */
void perf_take_sideband(struct perf_file *file, struct perf_record *record, uint64_t ordinal,
                        const struct perf_visitor *visitor);

#endif
