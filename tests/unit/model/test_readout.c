/* What a tracer may ask of the model beside its registers, and the registers that Linux probes. */
#include "qemu/model/readout.h"
#include "tests/unit/model/support.h"

TEST(the_stack_reads_the_same_in_every_format)
{
    static const char *const cpus[] = {"knl", "nehalem", "haswell", "goldmont", "skylake", "sapphire-rapids"};
    static const size_t depths[] = {8, 16, 16, 32, 32, 32};
    struct model_branch branches[MODEL_MOST_BRANCHES];

    for (size_t index = 0; index < COUNT(cpus); index++) {
        const bool arch = index + 1 == COUNT(cpus);

        power_on(cpus[index], NULL);
        wrmsr(arch ? ARCH_CTL : DEBUGCTL, arch ? ARCH_EVERYTHING : 1);
        assert_int_equal(model_read_stack(cpu, branches), 0);
        for (uint64_t count = 1; count <= 35; count++)
            retire(MODEL_IND_JMP, count << 8, KERNEL + count);
        assert_int_equal(model_read_stack(cpu, branches), depths[index]);
        for (uint64_t age = 0; age < depths[index]; age++) {
            assert_int_equal(branches[age].from, (35 - age) << 8);
            assert_int_equal(branches[age].to, KERNEL + 35 - age);
            assert_int_equal(branches[age].has_type, arch);
            assert_int_equal(branches[age].type, arch ? 1 : 0);
            assert_false(branches[age].in_transaction || branches[age].abort);
        }
    }
}

TEST(an_abort_is_marked)
{
    static const char *const cpus[] = {"broadwell", "skylake"};
    struct model_branch branches[MODEL_MOST_BRANCHES];

    for (size_t index = 0; index < COUNT(cpus); index++) {
        power_on(cpus[index], NULL);
        wrmsr(DEBUGCTL, 1);
        retire(MODEL_ABORT, 0x100, 0x200);
        assert_int_equal(model_read_stack(cpu, branches), 1);
        assert_true(branches[0].abort);
    }
}

TEST(each_cpu_has_its_own_extra_registers)
{
    static const uint32_t registers[] = {0x1A6, 0x1A7, 0x3F6, 0x3F7};
    static const struct {
        const char *name;
        size_t count;
    } cpus[] = {{"core2", 0}, {"knl", 2}, {"goldmont", 2}, {"westmere", 3}, {"haswell", 3}, {"skylake", 4}};

    for (size_t index = 0; index < COUNT(cpus); index++) {
        power_on(cpus[index].name, NULL);
        for (size_t which = 0; which < COUNT(registers); which++)
            assert_int_equal(write_faults(registers[which], 0x11 + which), which >= cpus[index].count);
        for (size_t which = 0; which < cpus[index].count; which++)
            assert_int_equal(rdmsr(registers[which]), 0x11 + which);
    }
    power_on("nehalem", NULL);
    assert_false(read_faults(0x1A6));
    assert_true(read_faults(0x1A7));
}

TEST(a_hybrid_p_core_has_more_counters_than_it_lists)
{
    power_on("alder-lake", NULL);
    assert_int_equal(cpuid(0xA).eax >> 8 & 0xFF, 6);
    assert_false(read_faults(EVENT_SELECT + 7) || read_faults(FIXED_COUNTER + 3));
    assert_false(write_faults(GLOBAL_CONTROL, UINT64_C(0x1000F000000FF)));
    power_on("alder-lake-e", NULL);
    assert_true(read_faults(EVENT_SELECT + 6) && read_faults(FIXED_COUNTER + 3));
}
