/*
 * Finds doubled records. By an erratum, Skylake sometimes writes the newest record of a stack twice.
 *
 * A loop of one branch also leaves the same record twice, and must be kept. Between two true iterations the code runs
 * straight from the branch's TO to its FROM, so where that block is impossible, the newest record is a copy. If the
 * block is possible but its code is not known, the whole recording decides: a true loop repeats at every depth of the
 * stack, the erratum only at the top. So a branch that repeats at the top more than once, and never deeper, is doubled.
 *
 * That must be known before the first record is counted, and looking at every entry costs a pass of its own. The survey
 * therefore looks only at the three newest entries of each stack. This clears nearly all true loops, and the pass is
 * made only if a branch without code is still in doubt.
 */
#ifndef TOOLS_PROFILE_DOUBLED_H
#define TOOLS_PROFILE_DOUBLED_H

#include "tools/lbrlab/profile/graph.h"

/* Start from doubled_records_empty(). */
struct doubled_records {
    struct key_map repeats; /* each branch that has repeated at the top, by its run-time addresses */
    struct key_map sites;   /* ... and the processes in which it may be doubled */
    bool has_seen_every_entry;
};

struct doubled_records doubled_records_empty(void);
void doubled_records_clear(struct doubled_records *doubled);

/* A stack_receiver's function for the survey. Its context is a doubled_records. */
void doubled_records_survey(void *context, const struct perf_stack *stack);

/* Looks for the files whose code is_doubled will need. */
void doubled_records_find_files(const struct doubled_records *doubled, struct stack_source *source);

/* Makes the pass over every entry, if it is needed. Call it again after a file has been dropped. */
void doubled_records_prepare(struct doubled_records *doubled, struct flow_graph *graph);

/* Whether the newest record is to be left out. */
bool is_doubled(const struct doubled_records *doubled, struct flow_graph *graph, const struct address_space *space,
                const struct perf_stack *stack);

#endif
