/*
 * Finds the mapping that holds an address, in any of many versions of an address space. A version is a tree that
 * shares all but two paths with the one that it was made from, so adding and finding take logarithmic time.
 */
#ifndef TOOLS_PROFILE_MAPPING_INDEX_H
#define TOOLS_PROFILE_MAPPING_INDEX_H

#include "tools/lbrlab/symbols/store.h"

/* Zero it, announce every mapping, seal it, then add them. Version 0 is empty. */
struct mapping_index {
    uint64_t *bounds; /* where any mapping starts or ends; a slot is the stretch between two */
    size_t bound_count;
    struct mapping_node *nodes;
    size_t node_count;
    const struct object_mapping **mappings;
    size_t mapping_count;
};

void mapping_index_announce(struct mapping_index *index, const struct object_mapping *mapping);
void mapping_index_seal(struct mapping_index *index);
/* Returns a new version, in which `mapping` hides what `version` had there. The mapping must last. */
size_t mapping_index_add(struct mapping_index *index, size_t version, const struct object_mapping *mapping);

/* NULL if there is none. */
const struct object_mapping *mapping_index_find(const struct mapping_index *index, size_t version, uint64_t address);
void mapping_index_clear(struct mapping_index *index);

#endif
