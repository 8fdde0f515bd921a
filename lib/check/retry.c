#include "lib/check/retry.h"

bool attempt_next(struct attempt *attempt, struct case_run *run)
{
    if (run->finished)
        return false;

    struct evidence *evidence = &attempt->evidence;

    *evidence = (struct evidence){.attempt = ++run->attempts_made, .required = run->required};
    text_set(evidence->name, sizeof evidence->name, "%s", run->name);
    run->run(run->context, evidence);
    judge_attempt(&attempt->judgement, run->core, run->caps, evidence);
    /* A skip that require= makes a FAIL would only be a skip again. */
    run->finished = run->attempts_made == MAX_ATTEMPTS || evidence->skipped[0] != '\0' ||
                    !outcome_wants_retry(attempt->judgement.outcome);
    attempt->last = run->finished;
    return true;
}
