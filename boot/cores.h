/* The other cores, through the firmware's MP services. */
#ifndef BOOT_CORES_H
#define BOOT_CORES_H

#include "kernel/machine/platform.h"

/* Fills in the platform's core fields. Without MP services there is only the boot core. */
void cores_find(struct platform *platform);

#endif
