/* The order statistics of a few numbers. Each is the lowest of them that has that share at or below it. */
#ifndef TOOLS_LAB_SPREAD_H
#define TOOLS_LAB_SPREAD_H

#include "lib/text.h"

struct spread {
    bool is_known;
    uint64_t least, median, p90, most;
};

/* Zero is empty. */
struct values {
    uint64_t *items;
    size_t count;
};

void values_add(struct values *values, uint64_t value);
/* Leaves them empty. */
struct spread values_take_spread(struct values *values);

#endif
