/*
 * Adds to a cycle_tally. That is a small hash table whose cells each hold a count above a key, which stands for a
 * bucket and the mispredict flag. When a cell is full, its key takes another.
 */
#ifndef TOOLS_PROFILE_TALLY_H
#define TOOLS_PROFILE_TALLY_H

#include "tools/lbrlab/profile/cycles.h"

/* `cycles` is not 0, and `count` is from 1 to 65535. */
void cycle_tally_add(struct cycle_tally *tally, uint16_t cycles, bool mispredicted, uint32_t count);

#endif
