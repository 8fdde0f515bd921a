#include "qemu/guest/budget.h"

#include <sys/param.h>

enum {
    MANY_BREAKPOINTS = 128,
    SHORTCUT_COST = STOP_COST / 10,
    MOST_EARNED_CREDIT = 40 * STOP_COST,
    /* The core may be waiting for another, or for the clock; neither runs while we interpret. */
    LONGEST_SPELL = 5000 * STOP_COST,
    INTERRUPT_INTERVAL = 5 * STOP_COST,
    STEPS_BETWEEN_TIMERS = 256,
    SPENT_BEFORE_TRACING = 20 * STOP_COST,
    SPENT_BEFORE_TRACING_AGAIN = STOP_COST,
};

static const int64_t credit_for_a_trap[] = {
    [FREE_RUN_FAST] = STOP_COST,
    [FREE_RUN_COLD] = INT64_C(30) * STOP_COST,
    [FREE_RUN_SLOW] = MOST_EARNED_CREDIT,
    [FREE_RUN_SLOWEST] = LONGEST_SPELL,
};

enum free_run budget_free_run_with(size_t breakpoints)
{
    return breakpoints >= MANY_BREAKPOINTS ? FREE_RUN_SLOW : FREE_RUN_FAST;
}

bool budget_has_credit(const struct budget *budget)
{
    return budget->credit > 0;
}

bool budget_favours_tracing(const struct budget *budget, bool has_traced_code)
{
    return budget->to_follow == 0 &&
           budget->spent >= (has_traced_code ? SPENT_BEFORE_TRACING_AGAIN : SPENT_BEFORE_TRACING);
}

bool budget_is_time_for_interrupts(const struct budget *budget)
{
    return budget->since_step >= INTERRUPT_INTERVAL;
}

void budget_note_trap(struct budget *budget, enum free_run free_run)
{
    budget->free_run = free_run;
    budget->credit = credit_for_a_trap[free_run];
    budget->since_trap = budget->spent = budget->to_follow = 0;
}

/* An instruction that QEMU must not run may well come again soon, and so counts as a trap. */
void budget_note_traced_run(struct budget *budget, unsigned to_follow)
{
    budget->since_step = 0;
    budget->to_follow = to_follow;
    if (to_follow > 0)
        budget->spent = 0;
}

static void spend(struct budget *budget, uint64_t instructions, uint64_t cost)
{
    budget->to_follow -= MIN(budget->to_follow, instructions);
    budget->spent += cost;
}

/* Where the interpreter is the faster, interpreting earns credit, and only the steps that it leaves to QEMU cost. */
void budget_note_interpreted(struct budget *budget, uint64_t instructions)
{
    spend(budget, instructions, instructions);
    budget->since_step += instructions;
    budget->since_trap += instructions;
    if (budget->free_run != FREE_RUN_SLOW || budget->since_trap >= LONGEST_SPELL)
        budget->credit -= (int64_t)instructions;
    else if (budget->credit < MOST_EARNED_CREDIT)
        budget->credit += (int64_t)instructions;
}

void budget_note_shortcut(struct budget *budget)
{
    spend(budget, 1, SHORTCUT_COST);
    budget->credit -= SHORTCUT_COST;
}

bool budget_note_step(struct budget *budget, bool sleeps)
{
    const bool needs_timers =
        sleeps || budget_is_time_for_interrupts(budget) || ++budget->steps % STEPS_BETWEEN_TIMERS == 0;

    /* A halted core may need another to wake it, and the others run only in a free run. */
    budget->credit = sleeps ? 0 : budget->credit - STOP_COST;
    budget->since_step = 0;
    spend(budget, 1, STOP_COST);
    return needs_timers;
}
