/* The counters that only count, on each known CPU, and on a PMU of version 1 such as a hypervisor may offer. */
#include "tests/unit/driver/rig.h"

#include "arch/counting.h"

enum { WIDTH = 40, FIRMWARE_SELECT = 0x1234 };

/* Two counters and no global control. A counter moves whenever it is enabled. */
static struct {
    uint64_t selects[2], counts[2];
} first_version;

static uint64_t *register_at(uint32_t msr)
{
    if (msr - MSR_EVENT_SELECT < COUNT_OF(first_version.selects))
        return &first_version.selects[msr - MSR_EVENT_SELECT];
    return msr - MSR_COUNTER < COUNT_OF(first_version.counts) ? &first_version.counts[msr - MSR_COUNTER] : NULL;
}

static bool read_register(void *context, uint32_t msr, uint64_t *value)
{
    (void)context;
    assert_non_null(register_at(msr));
    *value = *register_at(msr);
    return true;
}

static bool write_register(void *context, uint32_t msr, uint64_t value)
{
    (void)context;
    assert_non_null(register_at(msr));
    *register_at(msr) = value;
    for (size_t i = 0; i < COUNT_OF(first_version.counts); i++)
        first_version.counts[i] += (first_version.selects[i] & EVENT_ENABLE) != 0;
    return true;
}

TEST(version_1_counts_without_a_global_control_and_across_a_wrap)
{
    static const struct cpu_ops ops = {.read_msr = read_register, .write_msr = write_register};
    const struct cpu_identity identity = {.perfmon.eax = WIDTH << 16 | 2 << 8 | 1};
    struct cpu cpu = {.ops = &ops};
    struct counting_driver counting;

    first_version.selects[1] = FIRMWARE_SELECT;
    first_version.counts[1] = 77;
    assert_null(counting_take(&counting, &cpu, &identity, 0, 3));
    assert_int_equal(counting_select(&counting, 1, EVENT_BRANCHES, 3).value,
                     EVENT_BRANCHES | EVENT_RING3 | EVENT_ENABLE);
    assert_int_equal(counting_between(&counting, (UINT64_C(1) << WIDTH) - 2, 5), 7);
    counting_give_back(&counting);
    assert_int_equal(first_version.selects[1], FIRMWARE_SELECT);
    assert_int_equal(first_version.counts[1], 77);
}

/* Here nothing retires while the counters are tried, so they stand still. */
TEST(counters_that_stand_still_are_refused_and_given_back)
{
    for (struct known_cpu cpu = {0}; next_known_cpu(&cpu);) {
        struct counting_driver counting;

        rig_start(cpu.name, NULL, NULL);
        cpu_write(&rig.cpu, MSR_GLOBAL_CTRL, 0);
        assert_non_null(counting_take(&counting, &rig.cpu, &rig.core.identity, rig.found.caps.traits, 3));
        assert_int_equal(cpu_read(&rig.cpu, MSR_GLOBAL_CTRL), 3);
        counting_give_back(&counting);
        assert_int_equal(cpu_read(&rig.cpu, MSR_GLOBAL_CTRL), 0);
        assert_int_equal(cpu_read(&rig.cpu, MSR_EVENT_SELECT), 0);
        assert_false(rig.cpu.fault.happened);
    }
}
