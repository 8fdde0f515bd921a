#include "arch/counting.h"

#include "lib/lbr/msr.h"

static bool is_ours(const struct counting_driver *counting, uint32_t counter)
{
    return counting->ours & BIT(counter);
}

static bool save_registers(struct counting_driver *counting, uint32_t counters)
{
    const struct cpu *cpu = counting->pmu.cpu;

    for (uint32_t counter = 0; counter < MAX_COUNTERS; counter++) {
        if ((counters & BIT(counter)) &&
            !(cpu_try_read(cpu, MSR_EVENT_SELECT + counter, &counting->firmware[counter].select) &&
              cpu_try_read(cpu, MSR_COUNTER + counter, &counting->firmware[counter].count)))
            return false;
    }
    return counting->pmu.version < 2 || cpu_try_read(cpu, MSR_GLOBAL_CTRL, &counting->pmu.firmware.global_ctrl);
}

/* A hypervisor may announce a counter that stands still, which would pass for a count of 0. */
static bool moves(struct counting_driver *counting, uint32_t counter)
{
    const uint64_t before = counting_read(counting, counter);
    const struct msr_write start = counting_select(counting, counter, EVENT_INSTRUCTIONS, 0);

    cpu_write(counting->pmu.cpu, start.msr, start.value);
    cpu_write(counting->pmu.cpu, start.msr, 0);
    return counting_read(counting, counter) != before;
}

const char *counting_take(struct counting_driver *counting, struct cpu *cpu, const struct cpu_identity *identity,
                          uint32_t traits, uint32_t counters)
{
    const uint32_t width = identity->perfmon.eax >> 16 & 0xff;

    *counting = (struct counting_driver){
        .pmu = {.cpu = cpu, .version = identity->perfmon.eax & 0xff, .traits = traits},
        .width_mask = width > 0 && width < 64 ? BIT(width) - 1 : UINT64_MAX,
    };
    if (!save_registers(counting, counters))
        return "the counters' MSRs raise #GP";
    counting->ours = counters;
    if (counting->pmu.version >= 2)
        cpu_write(cpu, MSR_GLOBAL_CTRL, counting->pmu.firmware.global_ctrl | counters);
    if (has_streamlined_freeze(counting->pmu.version))
        cpu_try_write(cpu, MSR_GLOBAL_STATUS_RESET, STATUS_COUNTERS_FROZEN);
    for (uint32_t counter = 0; counter < MAX_COUNTERS; counter++) {
        if (is_ours(counting, counter) && !moves(counting, counter))
            return "its counters stand still; a hypervisor must pass the PMU to its guest";
    }
    return NULL;
}

void counting_give_back(struct counting_driver *counting)
{
    struct cpu *cpu = counting->pmu.cpu;

    for (uint32_t counter = 0; counter < MAX_COUNTERS; counter++) {
        if (is_ours(counting, counter)) {
            cpu_write(cpu, MSR_EVENT_SELECT + counter, counting->firmware[counter].select);
            cpu_write(cpu, MSR_COUNTER + counter, (uint32_t)counting->firmware[counter].count);
        }
    }
    if (counting->ours != 0 && counting->pmu.version >= 2) {
        cpu_try_write(cpu, MSR_GLOBAL_STATUS_RESET, counting->ours);
        cpu_write(cpu, MSR_GLOBAL_CTRL, counting->pmu.firmware.global_ctrl);
    }
    counting->ours = 0;
}

struct msr_write counting_select(struct counting_driver *counting, uint32_t counter, uint64_t event, uint32_t ring)
{
    const uint64_t select = event | (ring == 0 ? EVENT_RING0 : EVENT_RING3);

    pmu_select_event(&counting->pmu, counter, select);
    return (struct msr_write){.msr = MSR_EVENT_SELECT + counter, .value = select | EVENT_ENABLE};
}

uint64_t counting_read(struct counting_driver *counting, uint32_t counter)
{
    return cpu_read(counting->pmu.cpu, MSR_COUNTER + counter);
}
