/* One conditional branch, at the label biased_branch, that is taken exactly three times in four. */
#include "bench.h"

enum { TURNS = 6000 };

void bench_main(void)
{
    uint64_t fallen_through = 0;

#pragma GCC unroll 1
    for (uint32_t turn = 0; turn < TURNS; turn++) {
        /* In assembly, so that no compiler inverts or removes it. perf takes hidden labels for no functions. */
        __asm__ volatile(".hidden biased_branch, biased_target\n"
                         "    test $3, %1\n"
                         "biased_branch:\n"
                         "    jnz biased_target\n"
                         "    inc %0\n"
                         "biased_target:"
                         : "+r"(fallen_through)
                         : "r"(turn)
                         : "cc");
    }
}
