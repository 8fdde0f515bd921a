/* Counting, PMIs and both kinds of freeze. */
#include "tests/unit/model/support.h"

/* Returns how many jumps retired before the PMI came. */
static unsigned jump_until_pmi(void)
{
    for (unsigned jumps = 1; jumps < 100; jumps++) {
        retire(MODEL_REL_JMP, (uint64_t)jumps << 8, 0x10);
        if (model_take_signal(cpu) == MODEL_PMI)
            return jumps;
    }
    return 0;
}

static void sample_fifth_branch(const char *cpu_name)
{
    power_on(cpu_name, NULL);
    wrmsr(PMC, (uint32_t)-5);
    wrmsr(EVENT_SELECT, BRANCHES_WITH_PMI);
    wrmsr(DEBUGCTL, BIT(12) | BIT(11) | 1);
    assert_in_range(jump_until_pmi(), 5, 13);
    assert_int_equal(rdmsr(TOS), 5);
    assert_false(model_is_watching(cpu));
}

TEST(the_old_freeze_clears_the_enables)
{
    sample_fifth_branch("knl");
    assert_int_equal(rdmsr(DEBUGCTL), BIT(12) | BIT(11));
    assert_int_equal(rdmsr(GLOBAL_CONTROL), 0);
    assert_int_equal(rdmsr(GLOBAL_STATUS), 1);
    assert_true(write_faults(STATUS_RESET, BIT(58)));
}

TEST(the_streamlined_freeze_sets_status_bits)
{
    sample_fifth_branch("skylake");
    assert_true(rdmsr(DEBUGCTL) & 1);
    assert_int_equal(rdmsr(GLOBAL_STATUS), BIT(59) | BIT(58) | 1);
    assert_true(write_faults(GLOBAL_STATUS, 0));
    wrmsr(STATUS_RESET, 1);
    retire(MODEL_REL_JMP, 0x100, 0x200);
    assert_int_equal(rdmsr(TOS), 5);
    wrmsr(STATUS_RESET, BIT(58));
    retire(MODEL_REL_JMP, 0x100, 0x200);
    assert_int_equal(rdmsr(TOS), 6);
    assert_int_equal(rdmsr(PMC), 0);
}

TEST(skid_varies)
{
    uint64_t seen = 0;

    power_on("haswell", NULL);
    wrmsr(EVENT_SELECT, BRANCHES_WITH_PMI);
    for (unsigned sample = 0; sample < 200; sample++) {
        wrmsr(PMC, UINT32_MAX);
        seen |= BIT(jump_until_pmi());
    }
    assert_int_equal(seen, 0x3FE);
}

TEST(writes_extend_bit_31_or_take_the_full_width)
{
    power_on("knl", NULL);
    wrmsr(PMC, 0x80000000);
    assert_int_equal(rdmsr(PMC), 0xFF80000000);
    assert_true(write_faults(FULL_WIDTH_PMC, BIT(40)) && write_faults(PMC + 2, 0));
    power_on("skylake", NULL);
    wrmsr(FULL_WIDTH_PMC, BIT(47));
    assert_int_equal(rdmsr(PMC), BIT(47));
    assert_true(write_faults(EVENT_SELECT, BIT(19)));
    power_on("core2", NULL);
    assert_true(write_faults(EVENT_SELECT, BIT(21)) && read_faults(FULL_WIDTH_PMC));
}

TEST(events_count_what_they_name)
{
    static const struct {
        const char *name;
        uint64_t event, count;
    } events[] = {
        {"haswell", 0x00C0, 5},     {"haswell", 0x00C4, 4},     {"haswell", 0x20C4, 2}, {"core2", 0x0CC4, 3},
        {"silvermont", 0x80C4, 3},  {"knl", 0xFEC4, 1},         {"knl", 0x20C4, 0},     {"alder-lake-e", 0xC0C4, 2},
        {"haswell", 0x010000C0, 5}, {"haswell", 0x020000C0, 0},
    };
    static const enum model_kind kinds[] = {MODEL_PLAIN, MODEL_NOT_TAKEN, MODEL_COND,
                                            MODEL_RET,   MODEL_FAR,       MODEL_INTERRUPT};

    for (size_t index = 0; index < COUNT(events); index++) {
        power_on(events[index].name, NULL);
        wrmsr(EVENT_SELECT, BIT(22) | BIT(16) | events[index].event);
        wrmsr(FIXED_CONTROL, 3);
        wrmsr(GLOBAL_CONTROL, BIT(32) | 1);
        for (size_t kind = 0; kind < COUNT(kinds); kind++) {
            retire_across(kinds[kind], 3, 3);
            retire_across(kinds[kind], 0, 0);
        }
        assert_int_equal(rdmsr(PMC), events[index].count);
        assert_int_equal(rdmsr(FIXED_COUNTER), 10);
    }
}

TEST(cpuid_offers_just_the_events_that_count)
{
    /* In the order of their bits in EBX of leaf 0xA. */
    static const uint16_t events[] = {0x003C, 0x00C0, 0x013C, 0x4F2E, 0x412E, 0x00C4, 0x00C5,
                                      0x01A4, 0x02A4, 0x0073, 0x019C, 0x02C2, 0x01E4};
    static const char *const names[] = {"knl", "haswell", "ice-lake", "lunar-lake"};

    for (size_t name = 0; name < COUNT(names); name++) {
        power_on(names[name], NULL);
        for (uint32_t bit = 0; bit < cpuid(0xA).eax >> 24; bit++) {
            write_faults(ARCH_CTL, ARCH_EVERYTHING);
            wrmsr(PMC, 0);
            wrmsr(EVENT_SELECT, BIT(22) | BIT(17) | events[bit]);
            retire(MODEL_IND_JMP, 0x100, 0x200 + bit);
            assert_int_equal(rdmsr(PMC) != 0, !(cpuid(0xA).ebx >> bit & 1));
        }
    }
}

TEST(the_firmwares_counter_runs_unwatched)
{
    power_on("haswell", "busy-counter");
    assert_true(rdmsr(EVENT_SELECT) & BIT(22));

    const uint64_t earlier = rdmsr(PMC);

    assert_true(rdmsr(PMC) > earlier);
    assert_false(model_is_watching(cpu));
}

TEST(an_smi_leaves_records_unless_frozen)
{
    for (uint64_t freeze = 0; freeze <= 1; freeze++) {
        power_on("haswell", "smi");
        for (unsigned window = 0; window < 30 && rdmsr(SMI_COUNT) == 0; window++) {
            wrmsr(DEBUGCTL, freeze << 14 | 1);
            for (unsigned step = 0; step < 8; step++)
                retire(MODEL_PLAIN, 0x100, 0x102);
            wrmsr(DEBUGCTL, 0);
        }
        assert_int_equal(rdmsr(SMI_COUNT), 1);
        assert_int_equal(rdmsr(TOS) == 0, freeze);
    }
}
