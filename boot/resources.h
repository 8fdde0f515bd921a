/* Memory, files and a clock for the kernel. */
#ifndef BOOT_RESOURCES_H
#define BOOT_RESOURCES_H

#include "kernel/machine/platform.h"

/* Sets the platform's allocate, read_file, measure_tsc_per_second and wait_seconds. */
void resources_offer(struct platform *platform);

/* Frees all that the kernel was given. */
void resources_release(void);

#endif
