/* Which object a record of a perf.data speaks of, and what kind of object that is. */
#ifndef TOOLS_PROFILE_MAPPED_OBJECTS_H
#define TOOLS_PROFILE_MAPPED_OBJECTS_H

#include "tools/lbrlab/perfdata/file.h"
#include "tools/lbrlab/symbols/store.h"

/* Of a CHANGE_MAPPING or a CHANGE_KERNEL_SYMBOL. Adds the object to the store if it is new. */
struct object_mapping mapping_of_change(struct object_store *store, const struct perf_change *change);

/* Takes a CHANGE_BUILD_ID. */
void set_build_id(struct object_store *store, const struct perf_change *change);

#endif
