#include "qemu/guest/budget.h"

#include <sys/param.h>

enum {
    MOST_EARNED_CREDIT = 40 * STOP_COST,
    /* The core may be waiting for another, or for the clock; neither runs while we interpret. */
    LONGEST_SPELL = 5000 * STOP_COST,
    INTERRUPT_INTERVAL = 5 * STOP_COST,
    STEPS_BETWEEN_TIMERS = 256,
};

static const int64_t credit_for_a_trap[] = {
    [FREE_RUN_FAST] = STOP_COST,
    [FREE_RUN_COLD] = INT64_C(30) * STOP_COST,
    [FREE_RUN_SLOW] = MOST_EARNED_CREDIT,
    [FREE_RUN_SLOWEST] = LONGEST_SPELL,
};

static const uint64_t cost_of_tracing[] = {
    [TRACED_RUN_NEEDED] = STOP_COST / 10,
    [TRACED_RUN_WARM] = UINT64_C(2) * STOP_COST,
    [TRACED_RUN_COLD] = UINT64_C(6) * STOP_COST,
    [TRACED_RUN_COSTLY] = UINT64_C(100) * STOP_COST,
};

enum free_run budget_free_run_with(size_t breakpoints, bool has_traced_code)
{
    return breakpoints >= MANY_BREAKPOINTS ? FREE_RUN_SLOW : has_traced_code ? FREE_RUN_COLD : FREE_RUN_FAST;
}

bool budget_has_credit(const struct budget *budget)
{
    return budget->credit > 0;
}

bool budget_favours_tracing(const struct budget *budget, enum traced_run traced_run)
{
    return budget->to_follow == 0 && budget->saving >= cost_of_tracing[traced_run];
}

bool budget_is_time_for_interrupts(const struct budget *budget)
{
    return budget->since_step >= INTERRUPT_INTERVAL;
}

void budget_note_trap(struct budget *budget, enum free_run free_run)
{
    budget->free_run = free_run;
    budget->credit = credit_for_a_trap[free_run];
    budget->since_trap = budget->saving = budget->to_follow = 0;
}

/* A run ends near a PMI, whose handler has traps; or at an instruction that QEMU must not run, which may come again. */
void budget_note_traced_run(struct budget *budget, unsigned to_follow)
{
    budget->credit = credit_for_a_trap[FREE_RUN_COLD];
    budget->since_step = 0;
    budget->to_follow = to_follow;
    if (to_follow > 0)
        budget->saving = 0;
}

static void note_followed(struct budget *budget, uint64_t instructions, uint64_t saving)
{
    budget->to_follow -= MIN(budget->to_follow, instructions);
    budget->saving += saving;
}

/* Where the interpreter is the faster, interpreting earns credit, and only the steps that it leaves to QEMU cost. */
void budget_note_interpreted(struct budget *budget, uint64_t instructions)
{
    note_followed(budget, instructions, instructions);
    budget->since_step += instructions;
    budget->since_trap += instructions;
    if (budget->free_run != FREE_RUN_SLOW || budget->since_trap >= LONGEST_SPELL)
        budget->credit -= (int64_t)instructions;
    else if (budget->credit < MOST_EARNED_CREDIT)
        budget->credit += (int64_t)instructions;
}

bool budget_note_step(struct budget *budget, const struct instruction *instruction)
{
    const bool sleeps = instruction_sleeps(instruction);
    const bool needs_timers =
        sleeps || budget_is_time_for_interrupts(budget) || ++budget->steps % STEPS_BETWEEN_TIMERS == 0;

    /* A halted core may need another to wake it, and the others run only in a free run. */
    budget->credit = sleeps ? 0 : budget->credit - STOP_COST;
    budget->since_step = 0;
    /*
     * Vector, x87 and 32-bit instructions come in crowds. The others that need a step are mostly those of a handler,
     * which would cost a traced run a question or a translation anyway.
     */
    note_followed(budget, 1, instruction->is_simple || instruction->is_privileged ? STOP_COST / 32 : STOP_COST);
    return needs_timers;
}
