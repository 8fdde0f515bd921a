/* What a perf.data file says about its recording: the event, and the optional sections after the data. */
#ifndef TOOLS_PERFDATA_WRITER_FEATURES_H
#define TOOLS_PERFDATA_WRITER_FEATURES_H

#include "tools/lbrlab/perfdata/format.h"
#include "tools/lbrlab/perfdata/writer.h"

enum {
    /* Whatever this host's header has: perf refuses a size that is newer than itself. */
    ATTRIBUTE_SIZE = PERF_ATTR_SIZE_VER5,
    EVENT_ID = 1,
};

static inline bool is_call_stack(const struct sample_session *session)
{
    return (session->filter & FILTER_CALL_STACK) != 0;
}

/* The name under which perf is to look for the benchmark's file. */
const char *mapped_path(const struct export_plan *plan, size_t bench);

void put_attribute(FILE *file, const struct sample_session *session);

/* Returns the first word of the header's feature map. */
uint64_t put_features(FILE *file, const struct export_plan *plan);

#endif
