/* Sums the squares of the odd values, with a branch. */
#include "odds.h"

void bench_main(void)
{
    uint64_t total = 0;

    for (int i = 0; i < COUNT; i++) {
        if (values[i] & 1) {
            total += (uint64_t)values[i] * values[i];
            __asm__ volatile(""); /* so that the compiler keeps the branch */
        }
    }
    sum = total;
}
