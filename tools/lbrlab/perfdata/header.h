/* What a perf.data file says about itself: before and after the data, or in a pipe, among the records. */
#ifndef TOOLS_PERFDATA_HEADER_H
#define TOOLS_PERFDATA_HEADER_H

#include "tools/lbrlab/perfdata/records.h"

bool perf_read_header(struct perf_file *file, struct error *error);

/* After the data, since which event matters is known only then. */
void perf_read_features(struct perf_file *file, const struct perf_visitor *visitor);

/* Takes the records that stand for the header in a pipe. False for any other. */
bool perf_take_header_record(struct perf_file *file, struct perf_record *record, const struct perf_visitor *visitor);

#endif
