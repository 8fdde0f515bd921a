/* Chooses the cores to test, and finds out what each of them has. */
#ifndef KERNEL_SURVEY_H
#define KERNEL_SURVEY_H

#include "kernel/machine/platform.h"
#include "lib/check/evidence.h"
#include "lib/options/options.h"

enum { MAX_CORES = 1024 };

/* Sets the number of each chosen core and returns how many there are. With none, `reason` says why. */
uint32_t survey_choose(struct core_evidence cores[MAX_CORES], const struct platform *platform,
                       const struct options *options, struct text *reason);

/* Fills in a core of which only the number is set. After PROBE_CRASHED, trap_last_crash has the fault. */
void survey_core(struct core_evidence *core, const struct platform *platform, const struct options *options);

#endif
