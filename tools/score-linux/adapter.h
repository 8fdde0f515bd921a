#ifndef TOOLS_SCORE_LINUX_ADAPTER_H
#define TOOLS_SCORE_LINUX_ADAPTER_H

#include "lib/lbrlab.h"

enum { LINUX_DROPPED = -1 };

/* The PERF_BR number that the linked kernel code gives a record, or LINUX_DROPPED. Not for use from two threads. */
int linux_classify(const struct lbrlab_branch *branch);

#endif
