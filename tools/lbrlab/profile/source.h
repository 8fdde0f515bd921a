/* Makes perf.data files and logs look alike: stacks in perf's layout, and the processes that they ran in. */
#ifndef TOOLS_PROFILE_SOURCE_H
#define TOOLS_PROFILE_SOURCE_H

#include "tools/lbrlab/profile/processes.h"
#include "tools/lbrlab/profile/recording.h"

struct stack_source {
    struct recording_options options;
    struct recording_facts facts;
    struct perf_file perf;
    bool *chosen_events; /* one for each of its attributes */
    struct sampled_run log;
    struct object_store store;
    struct process_table processes;
};

/* It must not move afterwards. */
void source_init(struct stack_source *source, const struct recording_options *options);
/* The first pass, which finds the facts and the processes. It also shows `survey` the stacks. */
bool source_read(struct stack_source *source, int descriptor, const struct stack_receiver *survey, struct error *error);
void source_clear(struct stack_source *source);

/* One more pass. `activity` is what to call it when showing progress, or NULL to show none. */
void source_visit(struct stack_source *source, const struct stack_receiver *receiver, const char *activity);

#endif
