/* One conditional branch that is taken half of the time, in an order that no predictor can learn. */
#include "bench.h"

enum { TURNS = 4000 };

/* It goes on from call to call, so the order never repeats. */
static uint64_t seed = 1;

void bench_main(void)
{
    uint64_t state = seed;
    uint64_t heads = 0;

#pragma GCC unroll 1
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        if (next_random(&state) >> 31)
            keep(++heads);
    }
    seed = state;
}
