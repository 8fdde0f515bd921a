/* Turns a folder of event files into a catalog. */
#ifndef TOOLS_EVENTS_COMPILE_H
#define TOOLS_EVENTS_COMPILE_H

#include "tools/lbrlab/events/tree.h"

struct compiled_events {
    struct event_catalog catalog; /* a view of the rest */
    struct event_tree tree;
    struct event *events;
    uint32_t *members;
    struct event_table *tables;
    struct event_match *matches;
    uint32_t event_count, member_count;
    struct strings table_names;
    json_t *event_numbers; /* by all that an event is, so that tables share it */
};

/* False, with messages printed, if a problem forbids it or no Intel CPU gets an event. Free it either way. */
bool events_compile(struct compiled_events *compiled, const char *path);
void compiled_events_free(struct compiled_events *compiled);

#endif
