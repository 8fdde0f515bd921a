/*
 * How many return addresses the CPU can predict: `arg` nested calls, and their returns. The first call is the first to
 * fall off the return stack. Some CPUs then guess its return from the branches before, so that call is made from one of
 * sixteen places at random, and the innermost function takes enough jumps to make the CPU forget which.
 */
#include "bench.h"

#define SITES      16
#define MOST_CALLS 256
#define SPACING    16 /* of the sites, and of the links of the chain */

#define AS_TEXT(number) #number
#define IN_TEXT(number) AS_TEXT(number)

extern const char call_sites[] __attribute__((visibility("hidden")));
extern const char innermost[] __attribute__((visibility("hidden")));

/* A site calls the address in RDI. Each link of the chain calls the next, and the last of them calls `innermost`. */
/* clang-format off */
__asm__(".pushsection .text\n"
        ".balign " IN_TEXT(SPACING) "\n"
        "call_sites:\n"
        ".rept " IN_TEXT(SITES) "\n"
        "    call *%rdi\n"
        "    ret\n"
        "    .balign " IN_TEXT(SPACING) "\n"
        ".endr\n"
        "chain:\n"
        ".rept " IN_TEXT(MOST_CALLS) " - 1\n"
        "    call 1f\n"
        "    ret\n"
        "    .balign " IN_TEXT(SPACING) "\n"
        "1:\n"
        ".endr\n"
        "innermost:\n"
        ".rept 256\n"
        "    jmp 1f\n"
        "    .balign " IN_TEXT(SPACING) "\n"
        "1:\n"
        ".endr\n"
        "    ret\n"
        ".popsection");
/* clang-format on */

static uint64_t seed = 1;
static uint64_t site;

void bench_setup(uint64_t arg)
{
    if (arg > MOST_CALLS)
        __builtin_trap();
}

/* Never the same twice running. */
void bench_before(void)
{
    site = (site + 1 + next_random(&seed) % (SITES - 1)) % SITES;
}

/* It ends in a jump, so the site's own return is the one to the harness. */
void bench_main(uint64_t arg)
{
    if (arg > 0)
        ((void (*)(uintptr_t))((uintptr_t)call_sites + site * SPACING))((uintptr_t)innermost - (arg - 1) * SPACING);
}
