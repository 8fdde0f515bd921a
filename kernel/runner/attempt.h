/* One attempt at one case, on a borrowed CPU. */
#ifndef KERNEL_RUNNER_ATTEMPT_H
#define KERNEL_RUNNER_ATTEMPT_H

#include "kernel/runner/catalog.h"

struct attempt_setting {
    struct machine *machine;
    const struct catalog_entry *entry;
    bool on_boot_core;
};

/*
 * The `run` of a struct case_run, whose context is an attempt_setting. It fills in the evidence whatever happens: a
 * fault in our own code, too, ends up there as a crash.
 */
void attempt_run(void *setting, struct evidence *evidence);

#endif
