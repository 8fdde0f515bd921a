#include "lib/events/shipped.h"

#include "lib/events/catalog.h"

/* build.mk names another file, with the user's tables too. */
#ifndef EVENT_TABLES
#define EVENT_TABLES "lib/events/tables/shipped.inc"
#endif
#define DESCRIBED(text) NULL
#include EVENT_TABLES

bool event_find(uint64_t *event_select, const struct cpu_identity *identity, const char *name, struct text *reason)
{
    return catalog_find(event_select, EVENT_CATALOG, identity, name, reason);
}

void event_list(const struct line_sink *sink, const struct cpu_identity *identity)
{
    catalog_list(sink, EVENT_CATALOG, identity);
}
