/* Stands in for arch/descriptors.h when the program generator is compiled for a Linux process. */
#ifndef ARCH_DESCRIPTORS_H
#define ARCH_DESCRIPTORS_H

#include "tools/witness/run.h"

enum selector {
    SELECTOR_CODE0 = LINUX_CODE,
    SELECTOR_OTHER_CODE0 = LINUX_CODE,
    SELECTOR_CODE3 = LINUX_CODE,
    SELECTOR_DATA0 = LINUX_DATA,
    SELECTOR_DATA3 = LINUX_DATA,
};

#endif
