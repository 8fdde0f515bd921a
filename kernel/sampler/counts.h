/* Sums up the calls of one turn of count. */
#ifndef KERNEL_SAMPLER_COUNTS_H
#define KERNEL_SAMPLER_COUNTS_H

#include "kernel/sampler/call.h"

/* Sets the repeat's counts. `calls` has the empty ones, and then those of the repeat that were not left out. */
void counts_sum_up(struct sample_repeat *repeat, const struct sample_session *session,
                   const struct counted_call *calls);

#endif
