/* The input of branch.c and branchless.c: values of which `percent` in a hundred are odd, drawn anew for each call. */
#include "odds.h"

uint32_t values[COUNT];
uint64_t sum;

void bench_before(uint64_t percent)
{
    static uint32_t state = 1;

    for (int i = 0; i < COUNT; i++) {
        state = state * 1664525 + 1013904223;
        values[i] = (state >> 8) * 2 + ((state >> 8) % 100 < percent);
    }
}
