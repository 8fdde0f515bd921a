/*
 * The tracer's cost model. It decides only how fast the guest runs and when its timers tick, never what the model sees.
 *
 * At any instruction the tracer could leave the core to QEMU: for a free run if the model has no need of it, and else
 * for a traced one. But the next trapped instruction is often close, and to stop QEMU there costs as much as
 * interpreting thousands of instructions. So after a trap the tracer goes on following the core, until that has cost
 * about as much as a run would have.
 */
#ifndef QEMU_GUEST_BUDGET_H
#define QEMU_GUEST_BUDGET_H

#include "qemu/x86/instruction.h"

/* Costs are in interpreted instructions. A stop of QEMU takes about as long as this many. */
enum { STOP_COST = 10000 };

enum { MANY_BREAKPOINTS = 128 };

/* How a free run in QEMU compares with interpreting. */
enum free_run {
    FREE_RUN_FAST,
    FREE_RUN_COLD,    /* it starts without translations, and the guest's paths are long */
    FREE_RUN_SLOW,    /* QEMU has so many breakpoints to search that the interpreter is faster */
    FREE_RUN_SLOWEST, /* it has thousands, but not for long */
};

/* Likewise for a traced run. */
enum traced_run {
    TRACED_RUN_NEEDED, /* the guest's clock counts only what QEMU runs, and a program is to be sampled by it */
    TRACED_RUN_WARM,
    TRACED_RUN_COLD,   /* QEMU must first discard its translations */
    TRACED_RUN_COSTLY, /* ... and many breakpoints, which it searches more slowly once they have been put back */
};

/* For one spell of following one core. Start with zeros and `free_run`. */
struct budget {
    enum free_run free_run;
    int64_t credit;                  /* left before a free run */
    uint64_t saving;                 /* that a traced run would have made, since the last trap */
    uint64_t to_follow;              /* instructions, before the next traced run */
    uint64_t since_step, since_trap; /* instructions interpreted */
    unsigned steps;                  /* by QEMU */
};

/* For a guest of which nothing else is known. */
enum free_run budget_free_run_with(size_t breakpoints, bool has_traced_code);

bool budget_has_credit(const struct budget *budget);

bool budget_favours_tracing(const struct budget *budget, enum traced_run traced_run);

/* The interpreter takes no interrupts. Whether it has run for so long that QEMU should have a step, to deliver any. */
bool budget_is_time_for_interrupts(const struct budget *budget);

void budget_note_trap(struct budget *budget, enum free_run free_run);
void budget_note_traced_run(struct budget *budget, unsigned to_follow);
void budget_note_interpreted(struct budget *budget, uint64_t instructions);

/* Before a step by QEMU. Returns whether time should pass in it, for a guest whose timers are otherwise held. */
bool budget_note_step(struct budget *budget, const struct instruction *instruction);

#endif
