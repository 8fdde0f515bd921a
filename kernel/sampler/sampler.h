/*
 * The loop of sample, trace and count: at each point of the sweep, the benchmarks take turns to be measured. Every
 * measurement is taken before anything is written, so that output disturbs none of them.
 */
#ifndef KERNEL_SAMPLER_SAMPLER_H
#define KERNEL_SAMPLER_SAMPLER_H

#include "kernel/machine/platform.h"
#include "lib/log/reporter.h"
#include "lib/options/options.h"

/* All that does not depend on the CPU. False, with the reason, for a mistake of the user's. */
bool sampler_prepare(const struct platform *platform, const struct options *options, struct text *reason);

/* On a core that can be borrowed and, unless the command is count, has an LBR. */
enum verdict sampler_run(struct reporter *reporter, const struct core_evidence *core, const struct options *options,
                         struct text *reason);

#endif
