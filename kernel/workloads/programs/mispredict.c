/*
 * What a mispredict costs: one conditional branch, taken at random, into a pipeline that is empty. A mispredict delays
 * the record after its own, so a jump follows at once. Either way the same number of instructions is run.
 */
#include "bench.h"

static uint64_t seed = 1;
static uint32_t coin;

void bench_before(void)
{
    coin = next_random(&seed) >> 31;
}

void bench_main(void)
{
    __asm__ volatile("    lfence\n"
                     "    test %0, %0\n"
                     "    jnz 1f\n"
                     "    jmp 2f\n"
                     "    .balign 32\n"
                     "1:  jmp 2f\n"
                     "    .balign 32\n"
                     "2:"
                     :
                     : "r"(coin)
                     : "cc");
}
