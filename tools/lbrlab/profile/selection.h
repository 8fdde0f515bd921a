/* The part of a recording that the user asked for. */
#ifndef TOOLS_PROFILE_SELECTION_H
#define TOOLS_PROFILE_SELECTION_H

#include "tools/lbrlab/common/error.h"
#include "tools/lbrlab/common/strings.h"
#include "tools/lbrlab/perfdata/stack.h"
#include "tools/lbrlab/symbols/object.h"

struct stack_source;

struct number_ranges {
    struct number_range {
        uint32_t first, last;
    } * items;
    size_t count;
};

/* Which events of a perf.data to take if none is named. Stacks add up only if their events and filters are alike. */
enum event_default {
    EVENTS_WITH_BLOCKS,      /* the first that has every branch, or else the first; and those like it */
    EVENTS_WITH_CALL_STACKS, /* likewise */
    EVENTS_ALL,
};

/* An empty list selects all. */
struct selection {
    struct strings comms, dsos;
    struct strings real_paths; /* for each of `dsos`, the file that it leads to on this machine, or else itself */
    struct number_ranges pids, cpus;
    const char *event; /* by name or number; or NULL */
    enum event_default event_default;
};

/* After the survey: picks the events, and sets the facts that depend on them. False if nothing is left to show. */
bool selection_apply(struct stack_source *source, struct error *error);

/* By all but the files, which select records rather than stacks. */
bool selects_stack(struct stack_source *source, const struct perf_stack *stack);

/* `object` may be NULL. */
bool selects_object(const struct selection *selection, const struct object_file *object);

/* The threads of a log are named after their benchmarks. Interned and untrusted. */
const char *thread_name_of(struct stack_source *source, const struct perf_stack *stack);

#endif
