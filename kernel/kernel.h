/* The kernel's entry points. Each writes one whole log and shows the verdict. */
#ifndef KERNEL_KERNEL_H
#define KERNEL_KERNEL_H

#include "kernel/machine/platform.h"
#include "lib/options/options.h"

enum verdict kernel_run(const struct platform *platform, const struct options *options);

/* For a start-up that cannot go on: USAGE for a bad option, BROKEN for anything else. */
enum verdict kernel_refuse(const struct platform *platform, enum verdict verdict, const char *reason);

#endif
