/* General counters that only count, with no interrupt. Version 1 of performance monitoring is enough for that. */
#ifndef ARCH_COUNTING_H
#define ARCH_COUNTING_H

#include "arch/pmu.h"
#include "lib/sample/sample.h"

struct counting_driver {
    struct pmu pmu; /* holds no counter of its own */
    uint32_t ours;  /* a bit for each */
    uint64_t width_mask;
    struct {
        uint64_t select, count;
    } firmware[MAX_COUNTERS];
};

/* Takes the counters whose bits are set, and finds out whether they count. Returns NULL, or why they are of no use. */
const char *counting_take(struct counting_driver *counting, struct cpu *cpu, const struct cpu_identity *identity,
                          uint32_t traits, uint32_t counters);
/* Does nothing unless counters are taken. */
void counting_give_back(struct counting_driver *counting);

/* Gives one of them an event, which is counted in that ring only. The returned write starts it. */
struct msr_write counting_select(struct counting_driver *counting, uint32_t counter, uint64_t event, uint32_t ring);

uint64_t counting_read(struct counting_driver *counting, uint32_t counter);

/* The events between two readings of a counter, which may have wrapped round. */
static inline uint64_t counting_between(const struct counting_driver *counting, uint64_t start, uint64_t end)
{
    return (end - start) & counting->width_mask;
}

#endif
