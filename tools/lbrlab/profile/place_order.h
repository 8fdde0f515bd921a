/* Sorts by place in linear time. With qsort, this would be a third of a report on a large program. */
#ifndef TOOLS_PROFILE_PLACE_ORDER_H
#define TOOLS_PROFILE_PLACE_ORDER_H

#include "tools/lbrlab/symbols/object.h"

struct placed_item {
    struct object_file *object;
    uint64_t address;
    const void *item;
};

/* In the order of place_compare. Items at one place keep their order. */
void sort_by_place(struct placed_item *items, size_t count);

#endif
