#include "arch/pmu.h"

#include "lib/lbr/msr.h"

enum {
    FIXED_COUNTERS = 8,
    FIXED_RING_BITS = 3,
};

static uint32_t version_of(const struct cpu_identity *identity)
{
    return identity->perfmon.eax & 0xff;
}

uint64_t pmu_busy_counters(const struct cpu *cpu, const struct cpu_identity *identity)
{
    uint64_t busy = 0;
    uint64_t fixed_ctrl = 0;

    for (uint32_t counter = 0; counter < identity_counters(identity); counter++) {
        uint64_t event_select = 0;

        if (cpu_try_read(cpu, MSR_EVENT_SELECT + counter, &event_select) && (event_select & EVENT_ENABLE))
            busy |= BIT(counter);
    }
    if (version_of(identity) >= 2)
        cpu_try_read(cpu, MSR_FIXED_CTRL, &fixed_ctrl);
    for (uint32_t counter = 0; counter < FIXED_COUNTERS; counter++) {
        if (fixed_ctrl >> (4 * counter) & FIXED_RING_BITS)
            busy |= BIT(FIRST_FIXED_BIT + counter);
    }
    return busy;
}

/* A bit that is set means that the event is absent (SDM, "Pre-defined Architectural Performance Events"). */
bool pmu_has_event(const struct cpu_identity *identity, enum pmu_event event)
{
    return event < identity->perfmon.eax >> 24 && !(identity->perfmon.ebx & BIT(event));
}

bool pmu_find_free_counter(uint32_t *counter, const struct cpu_identity *identity, uint64_t busy)
{
    for (*counter = 0; *counter < identity_counters(identity); ++*counter) {
        if (!(busy & BIT(*counter)))
            return true;
    }
    return false;
}

const char *pmu_take(struct pmu *pmu, struct cpu *cpu, const struct cpu_identity *identity, uint32_t traits,
                     uint64_t busy)
{
    *pmu = (struct pmu){.cpu = cpu, .version = version_of(identity), .traits = traits};
    if (pmu->version < 2)
        return "no performance monitoring version 2";
    if (!pmu_find_free_counter(&pmu->counter, identity, busy))
        return "no counter is free: the firmware is using them all";
    if (!cpu_try_read(cpu, MSR_GLOBAL_CTRL, &pmu->firmware.global_ctrl) ||
        !cpu_try_read(cpu, MSR_EVENT_SELECT + pmu->counter, &pmu->firmware.event_select) ||
        !cpu_try_read(cpu, MSR_COUNTER + pmu->counter, &pmu->firmware.count))
        return "the counter's MSRs raise #GP";
    pmu->taken = true;
    cpu_write(cpu, MSR_GLOBAL_CTRL, pmu->firmware.global_ctrl | BIT(pmu->counter));
    return NULL;
}

void pmu_give_back(struct pmu *pmu)
{
    const struct msr_write acknowledgement = pmu_acknowledgement(pmu);

    if (!pmu->taken)
        return;
    pmu->taken = false;
    cpu_write(pmu->cpu, MSR_EVENT_SELECT + pmu->counter, pmu->firmware.event_select);
    cpu_write(pmu->cpu, MSR_COUNTER + pmu->counter, (uint32_t)pmu->firmware.count);
    cpu_write(pmu->cpu, acknowledgement.msr, acknowledgement.value);
    cpu_write(pmu->cpu, MSR_GLOBAL_CTRL, pmu->firmware.global_ctrl);
}

/*
 * Intel's cure for erratum AAJ91: three particular events are run through the counter while it is enabled. Linux
 * does the like in intel_pmu_nhm_workaround.
 */
static void flush_counter(struct cpu *cpu, uint32_t counter)
{
    static const uint8_t idle_events[] = {0xd2, 0xb1, 0xb5};
    const uint64_t global_ctrl = cpu_read(cpu, MSR_GLOBAL_CTRL);

    cpu_write(cpu, MSR_EVENT_SELECT + counter, 0);
    cpu_write(cpu, MSR_GLOBAL_CTRL, global_ctrl | BIT(counter));
    for (size_t i = 0; i < COUNT_OF(idle_events); i++)
        cpu_write(cpu, MSR_EVENT_SELECT + counter, idle_events[i] | EVENT_RING3 | EVENT_RING0 | EVENT_ENABLE);
    cpu_write(cpu, MSR_GLOBAL_CTRL, global_ctrl);
}

void pmu_select_event(const struct pmu *pmu, uint32_t counter, uint64_t event_select)
{
    if (pmu->traits & ERRATUM_AAJ91)
        flush_counter(pmu->cpu, counter);
    cpu_write(pmu->cpu, MSR_EVENT_SELECT + counter, event_select);
}

/* The counter takes bits 31:0 and extends their sign (SDM, "Full-Width Writes to Performance Counter Registers"). */
static uint32_t start_count(uint32_t period)
{
    return 0 - period;
}

struct msr_write pmu_prepare(struct pmu *pmu, uint64_t event, uint32_t period)
{
    pmu_select_event(pmu, pmu->counter, event | EVENT_INTERRUPT);
    cpu_write(pmu->cpu, MSR_COUNTER + pmu->counter, start_count(period));
    cpu_write(pmu->cpu, MSR_GLOBAL_STATUS_RESET, BIT(pmu->counter));
    return (struct msr_write){.msr = MSR_EVENT_SELECT + pmu->counter, .value = event | EVENT_INTERRUPT | EVENT_ENABLE};
}

struct pmu_state pmu_stop(struct pmu *pmu, uint32_t period)
{
    cpu_write(pmu->cpu, MSR_EVENT_SELECT + pmu->counter, 0);

    const uint64_t status = cpu_read(pmu->cpu, MSR_GLOBAL_STATUS);
    const uint32_t count = (uint32_t)cpu_read(pmu->cpu, MSR_COUNTER + pmu->counter);
    const bool overflowed = status & BIT(pmu->counter);

    return (struct pmu_state){
        .counted = overflowed || (count != start_count(period) && count != 0),
        .overflowed = overflowed,
        .lbr_frozen = status & STATUS_LBR_FROZEN,
    };
}

struct msr_write pmu_acknowledgement(const struct pmu *pmu)
{
    const uint64_t thaw = has_streamlined_freeze(pmu->version) ? STATUS_LBR_FROZEN | STATUS_COUNTERS_FROZEN : 0;

    return (struct msr_write){.msr = MSR_GLOBAL_STATUS_RESET, .value = BIT(pmu->counter) | thaw};
}
