/*
 * The PMU's registers, and one general-purpose counter that counts until it raises a PMI. The registers are those of
 * the SDM's "Architectural Performance Monitoring Version 2".
 */
#ifndef ARCH_PMU_H
#define ARCH_PMU_H

#include "arch/cpu.h"
#include "lib/lbr/caps.h"

enum {
    MSR_COUNTER = 0xc1,
    MSR_EVENT_SELECT = 0x186,
    MSR_FIXED_CTRL = 0x38d,
    MSR_GLOBAL_STATUS = 0x38e,
    MSR_GLOBAL_CTRL = 0x38f,
    MSR_GLOBAL_STATUS_RESET = 0x390,
};

enum {
    EVENT_INSTRUCTIONS = 0xc0,
    EVENT_BRANCHES = 0xc4,
    EVENT_MISPREDICTS = 0xc5,
    EVENT_RING3 = 1 << 16,
    EVENT_RING0 = 1 << 17,
    EVENT_INTERRUPT = 1 << 20,
    EVENT_ENABLE = 1 << 22,
    FIRST_FIXED_BIT = 32, /* in IA32_PERF_GLOBAL_CTRL */
};

/* Architectural events, by their bits in CPUID leaf 0xA. */
enum pmu_event {
    PMU_CYCLES = 0,
    PMU_INSTRUCTIONS = 1,
    PMU_BRANCHES = 5,
    PMU_MISPREDICTS = 6,
};

/* Each record then counts the events since the one before (Linux, ARCH_PERFMON_EVENTSEL_BR_CNTR). */
#define EVENT_LOGGED (UINT64_C(1) << 35)

struct pmu {
    struct cpu *cpu;
    uint32_t version;
    uint32_t traits; /* enum lbr_trait */
    uint32_t counter;
    bool taken;
    struct {
        uint64_t global_ctrl, event_select, count;
    } firmware;
};

/* The counters that are switched on, with bits as in IA32_PERF_GLOBAL_CTRL. Linux has this test in check_hw_exists. */
uint64_t pmu_busy_counters(const struct cpu *cpu, const struct cpu_identity *identity);

bool pmu_has_event(const struct cpu_identity *identity, enum pmu_event event);
bool pmu_find_free_counter(uint32_t *counter, const struct cpu_identity *identity, uint64_t busy);

/* Takes a counter that is not `busy`. Returns NULL, or why there is none. */
const char *pmu_take(struct pmu *pmu, struct cpu *cpu, const struct cpu_identity *identity, uint32_t traits,
                     uint64_t busy);
/* Does nothing unless a counter is taken. */
void pmu_give_back(struct pmu *pmu);

/* Gives a general counter that is ours its event. A counter must never get one in any other way. */
void pmu_select_event(const struct pmu *pmu, uint32_t counter, uint64_t event_select);

/*
 * Loads the counter to overflow at the `period`th event, which is below 2^31. `event` includes its ring bits. The
 * returned write enables the counter.
 */
struct msr_write pmu_prepare(struct pmu *pmu, uint64_t event, uint32_t period);

struct pmu_state {
    bool counted; /* at all */
    bool overflowed;
    bool lbr_frozen;
};

/* Stops the counter that was prepared for `period`. */
struct pmu_state pmu_stop(struct pmu *pmu, uint32_t period);

/* The write that clears the overflow and, with it, a streamlined freeze. */
struct msr_write pmu_acknowledgement(const struct pmu *pmu);

#endif
