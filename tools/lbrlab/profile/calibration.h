/* Fits a log's weights to its counters, which also saw the events after the last sample, and those of the PMIs. */
#ifndef TOOLS_PROFILE_CALIBRATION_H
#define TOOLS_PROFILE_CALIBRATION_H

#include "tools/lbrlab/profile/recording.h"

struct calibration {
    double scale;      /* turns a weight into a number of branches; 0 if nothing does */
    double doubt;      /* how far off it may be, as a fraction */
    const char *basis; /* what was counted for it */
};

/* A perf.data has only its periods. */
struct calibration calibrate(struct recording *recording);

/* False unless every repeat had a counter for it. */
bool sum_of_counter(const struct recording_facts *facts, enum total total, uint64_t *sum);

#endif
