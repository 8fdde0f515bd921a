/* Runs a case until an attempt passes, or until trying again would be of no use. */
#ifndef LIB_CHECK_RETRY_H
#define LIB_CHECK_RETRY_H

#include "lib/check/judge.h"

struct attempt {
    struct evidence evidence;
    struct judgement judgement; /* points into the evidence, so an attempt cannot be copied */
    bool last;                  /* of its case */
};

/* One case on one core. */
struct case_run {
    const char *name;
    bool required;
    const struct core_evidence *core;
    const struct lbr_caps *caps;
    /* Runs the case once, and adds to evidence that has only its name, its number and `required`. */
    void (*run)(void *context, struct evidence *evidence);
    void *context;

    /* These start at zero. */
    uint32_t attempts_made;
    bool finished;
};

/* Makes the case's next attempt and judges it. After the last one it returns false, and leaves `attempt` alone. */
bool attempt_next(struct attempt *attempt, struct case_run *run);

#endif
