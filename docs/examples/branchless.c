/* The same sum, with no branch but the loop's. */
#include "odds.h"

void bench_main(void)
{
    uint64_t total = 0;

    for (int i = 0; i < COUNT; i++) {
        total += (uint64_t)values[i] * values[i] * (values[i] & 1);
        __asm__ volatile(""); /* so that the compiler uses no vectors */
    }
    sum = total;
}
