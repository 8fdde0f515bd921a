/*
 * Finds the mapping that holds an address, in any of many versions of an address space.
 *
 * Every mmap makes a new version, and samples need the old ones too, so copying a list for each would take quadratic
 * memory. This is a persistent segment tree. The starts and ends of all mappings, known beforehand, cut the addresses
 * into slots. A version is a binary tree over the slots, in which a leaf says that one mapping, or none, fills its
 * whole range. Adding a mapping copies only the nodes on the paths to its two ends, and shares all others with the
 * version before, which stays as it was. So adding and finding take logarithmic time, and a fork costs nothing.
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
/* The next address above at which any mapping starts or ends, or 0 if there is none. */
uint64_t mapping_index_next_bound(const struct mapping_index *index, uint64_t address);
void mapping_index_clear(struct mapping_index *index);

#endif
