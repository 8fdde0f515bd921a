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
 * run. Clear `sampling` afterwards in either case. `observer` is that of sampling_finish.
 */
bool sampled_run_read(struct sampled_run *sampled, int descriptor, uint32_t run_number,
                      const struct sample_visitor *observer, struct error *error);

/* One point of a sweep; zero is all of them. */
struct point_choice {
    bool is_made;
    uint64_t arg;
};

static inline bool is_chosen_point(struct point_choice choice, const struct sample_repeat *repeat)
{
    return !choice.is_made || repeat->arg == choice.arg;
}

/* Fails if the run has no such point. */
bool sampled_run_check_point(const struct sampled_run *sampled, struct point_choice choice, struct error *error);

/* Fails, saying why, for a run of count. */
bool sampled_run_check_method(const struct sampled_run *sampled, struct error *error);

/* Among the repeats that a command shows. */
struct spoilt_calls {
    uint64_t left_out, cut;
};

static inline void add_spoilt_calls(struct spoilt_calls *calls, const struct sample_repeat *repeat)
{
    calls->left_out += repeat->left_out;
    calls->cut += repeat->cut;
}

/* Adds a sentence for each reason why the samples may not be all that were taken. */
void sampled_run_list_warnings(const struct sampled_run *sampled, struct spoilt_calls calls, struct strings *warnings);

/* Whether a log that sampled_run_read refused is that of a check, or of some other run without samples. */
bool sampled_run_is_of_another_command(const struct sampled_run *sampled);

#define SYNTHETIC_NOTE "mispredicts and cycles are synthetic: they come from the virtual LBR"
/* What an exported recording has after the name of its CPU. */
#define SYNTHETIC_CPU_NOTE " (the virtual LBR: mispredicts and cycles are synthetic)"

#endif
