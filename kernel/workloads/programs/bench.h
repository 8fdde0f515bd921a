/* What the built-in benchmarks share. Your own needs no header. */
#ifndef KERNEL_WORKLOADS_PROGRAMS_BENCH_H
#define KERNEL_WORKLOADS_PROGRAMS_BENCH_H

#include <stdint.h>

#define OUT_OF_LINE __attribute__((noinline))

/* A linear congruential generator, with Knuth's constants. Only its upper bits are any good. */
static inline uint32_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*state >> 32);
}

/* Makes the compiler work the value out, here and now. In one arm of an `if`, it keeps the branch a branch. */
static inline void keep(uint64_t value)
{
    __asm__ volatile("" : : "r"(value));
}

#endif
