/* Makes perf.data files and logs look alike: stacks in perf's layout, and the processes that they ran in. */
#ifndef TOOLS_PROFILE_SOURCE_H
#define TOOLS_PROFILE_SOURCE_H

#include "tools/lbrlab/common/progress.h"
#include "tools/lbrlab/log/sampled_run.h"
#include "tools/lbrlab/profile/fit.h"
#include "tools/lbrlab/profile/processes.h"
#include "tools/lbrlab/profile/recording.h"

struct stack_source {
    struct recording_facts facts;
    int descriptor;
    struct perf_file perf;
    struct sampled_run log;
    struct sample_repeat *repeats;
    bool chosen[MAX_BENCHES];
    char *event, *cpu;
    struct object_store store;
    struct process_table processes;
    struct fit_probes probes;
};

/* A stack of a log has link-time addresses, as in its export, and its `event` is an index into the facts' repeats. */
struct stack_receiver {
    void (*stack)(void *context, const struct perf_stack *stack);
    void *context;
};

/* False after saying why. Close it in either case; it must not move. */
bool source_open(struct stack_source *source, const char *path, const struct view_options *options);
void source_close(struct stack_source *source);

/* Calls may nest. `progress` may be NULL. */
void source_visit(struct stack_source *source, const struct stack_receiver *receiver, struct progress_line *progress);

/* LBRLAB_UNKNOWN if the record has no type. */
enum lbrlab_class source_class_of(const struct stack_source *source, uint64_t flags);

/* What was cut off or lost. */
void source_add_notes(const struct stack_source *source, struct strings *notes);
/* Which files were needed, but not found, not right or not sure to be. */
void source_add_file_notes(const struct stack_source *source, struct strings *notes);

/* sampled_run_read, from a descriptor. */
bool source_read_log(struct sampled_run *log, int descriptor, uint32_t run, struct text *error);

/* Makes the text safe to print. */
void add_note(struct strings *notes, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
