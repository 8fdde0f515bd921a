/* Recursion with SSE and x87 arithmetic, and the PAUSE of a spin loop. */
#include <stdint.h>

void bench_main(void);

static volatile double factor = 1;
static volatile long double sum;

__attribute__((noinline)) static double descend(uint32_t depth) // NOLINT(misc-no-recursion)
{
    const double below = depth > 0 ? descend(depth - 1) : 0;

    sum = sum / 2 + below;
    return below * factor + 1;
}

void bench_main(void)
{
    for (uint32_t depth = 0; depth < 40; depth += 7) {
        factor = descend(depth) > 3 ? 1 : 0.5;
        __builtin_ia32_pause();
    }
}
