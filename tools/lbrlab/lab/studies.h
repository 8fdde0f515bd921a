/* What the built-in studies find out about the CPU. */
#ifndef TOOLS_LAB_STUDIES_H
#define TOOLS_LAB_STUDIES_H

#include "tools/lbrlab/lab/results.h"

struct study {
    const char *bench, *quantity;
    bool has_value; /* else the points or calls were too few to settle it */
    int64_t value;
    const char *sentence; /* says so if it is synthetic */
};

/* Returns how many of the benchmarks are studies that were run in a way that can show something. */
size_t find_studies(struct study studies[MAX_BENCHES], const struct lab_results *results);

#endif
