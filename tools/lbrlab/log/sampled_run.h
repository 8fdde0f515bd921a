/* Reads one sampling run from a log, for commands that want its samples. */
#ifndef TOOLS_LOG_SAMPLED_RUN_H
#define TOOLS_LOG_SAMPLED_RUN_H

#include "tools/lbrlab/log/reader.h"
#include "tools/lbrlab/log/sampling.h"

struct sampled_run {
    struct log_run run;
    uint32_t sampling_runs; /* in the whole file */
    bool has_identity;
    struct cpu_identity identity;
    struct logged_sampling sampling;
};

/*
 * Takes run `run_number` of the file, or for 0 the last that sampled. Fails as log_read does, and if there is no such
 * run. Clear `sampling` afterwards in either case.
 */
bool sampled_run_read(struct sampled_run *sampled, const char *path, uint32_t run_number, struct text *error);

#endif
