/* An event of perf_event_open that counts this thread's instructions in ring 3. */
#ifndef TOOLS_WITNESS_EVENT_H
#define TOOLS_WITNESS_EVENT_H

#include "tools/witness/compare.h"

struct branch_event {
    int descriptor;
    struct perf_event_mmap_page *ring;
};

/*
 * Opens a disabled event that samples branches under `filter`, an enum branch_filter. `pmu` is the PMU's type on a
 * hybrid CPU, else 0. Returns 0 or an errno. Linux empties the LBR when a new event is first enabled.
 */
int event_open(struct branch_event *event, uint32_t pmu, uint32_t filter, uint32_t period);
void event_close(const struct branch_event *event);

/* Takes Linux's half of `pair`, and the IP, from the first sample. False if there is none. */
bool event_first_sample(const struct branch_event *event, struct stack_pair *pair, uint64_t *ip);

/* Starts an event that only counts. Returns its descriptor, or -1. */
int event_start_counting(uint32_t pmu);

#endif
