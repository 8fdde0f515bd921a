/* One attempt at one subject, on the core that we are on. */
#ifndef TOOLS_WITNESS_ATTEMPT_H
#define TOOLS_WITNESS_ATTEMPT_H

#include "tools/witness/catalog.h"
#include "tools/witness/compare.h"
#include "tools/witness/system.h"

struct attempt {
    const struct core *core;
    const struct subject *subject;
    bool strict;            /* a difference from the `perf` policy fails the case */
    struct line_sink notes; /* gets each such difference */

    struct evidence evidence; /* starts with its name and number */
    struct agreement agreement;
};

void attempt_run(struct attempt *attempt);

/* Sets the probe's result, or the error, in the core's evidence. */
void attempt_probe(struct core *core);

#endif
