/* Small helps for showing numbers. */
#ifndef TOOLS_COMMON_NUMBERS_H
#define TOOLS_COMMON_NUMBERS_H

#include "lib/text.h"

/* 0 if `whole` is. */
static inline double ratio_of(uint64_t part, uint64_t whole)
{
    return whole > 0 ? (double)part / (double)whole : 0.0;
}

/* Likewise. */
static inline double percent_of(uint64_t part, uint64_t whole)
{
    return whole > 0 ? 100.0 * (double)part / (double)whole : 0.0;
}

static inline double share_of(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

/* The ending of a regular noun that follows the count. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
