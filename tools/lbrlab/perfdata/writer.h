/* Writes samples as a perf.data file. Each benchmark is a process of its own, at its link-time addresses. */
#ifndef TOOLS_PERFDATA_WRITER_H
#define TOOLS_PERFDATA_WRITER_H

#include <stdio.h>

#include "tools/lbrlab/log/sampled_run.h"
#include "tools/lbrlab/perfdata/stack.h"
#include "tools/lbrlab/symbols/elf_file.h"

struct export_plan {
    const struct sampled_run *sampled;
    bool chosen[MAX_BENCHES];
    struct point_choice point;
    const struct elf_file *files[MAX_BENCHES]; /* opened by their absolute paths; NULL where there is none */
    /* Is given each stack once, and returns what to write of it. */
    struct perf_stack (*filter)(void *context, const struct perf_stack *stack);
    void *context;
};

static inline bool is_exported(const struct export_plan *plan, const struct logged_repeat *entry)
{
    return plan->chosen[entry->logged.repeat.bench] && is_chosen_point(plan->point, &entry->logged.repeat);
}

/* An output_writer, whose source is an export_plan. `file` is empty and can seek. */
bool write_perf_data(FILE *file, const void *source);

#endif
