/* The runner's half of the pmi/ cases: the counter, the route through the APIC, and re-arming. */
#ifndef KERNEL_RUNNER_OVERFLOW_H
#define KERNEL_RUNNER_OVERFLOW_H

#include "kernel/runner/measure.h"

/*
 * Runs the measurement to its PMI, or marks the evidence as skipped. The APIC is enabled. The counter is
 * left taken, for machine_guard to give back.
 */
void overflow_run(struct measurement *measurement);

#endif
