/* The value of arg=: numbers and ranges FIRST..LAST[:STEP], with commas between. */
#ifndef LIB_OPTIONS_SWEEP_H
#define LIB_OPTIONS_SWEEP_H

#include "lib/options/key.h"

enum { MAX_POINTS = 4096 };

/* A char array. */
extern const struct key_type key_sweep;

/* Lists the points of a value that the key took, in its order and each only once. Returns how many there are. */
uint32_t sweep_points(uint64_t points[MAX_POINTS], const char *value);

#endif
