/* Formats, order, filters, call-stack mode and the events that stop recording. */
#include "tests/unit/model/support.h"

static void start(const char *cpu_name, uint64_t select)
{
    power_on(cpu_name, NULL);
    if (select)
        wrmsr(SELECT, select);
    wrmsr(DEBUGCTL, 1);
}

static void start_arch(uint64_t control)
{
    power_on("sapphire-rapids", NULL);
    wrmsr(ARCH_CTL, control);
}

/* Three cycles after the start: a direct jump is always predicted. */
static void jump_in_upper_half(void)
{
    retire(MODEL_PLAIN, KERNEL - 4, KERNEL - 2);
    retire(MODEL_PLAIN, KERNEL - 2, KERNEL);
    retire(MODEL_REL_JMP, KERNEL, KERNEL + 0x40);
}

TEST(each_format_encodes_an_upper_half_jump)
{
    static const struct {
        const char *name;
        uint32_t from_msr, to_msr;
        uint64_t from, to, info;
    } formats[] = {
        {"bonnell", LOW_FROM, LOW_TO, KERNEL, KERNEL + 0x40, 0},
        {"core2", LOW_FROM, LOW_TO, KERNEL, KERNEL + 0x40, 0},
        {"knl", FROM, TO, 0x7FFF800000001000, KERNEL + 0x40, 0},
        {"nehalem", FROM, TO, 0x7FFF800000001000, KERNEL + 0x40, 0},
        {"haswell", FROM, TO, 0x1FFF800000001000, KERNEL + 0x40, 0},
        {"skylake", FROM, TO, KERNEL, KERNEL + 0x40, 3},
        {"goldmont", FROM, TO, 0x7FFF800000001000, 0x0003800000001040, 0},
        {"tremont", FROM, TO, KERNEL, KERNEL + 0x40, 3},
    };

    for (size_t index = 0; index < COUNT(formats); index++) {
        start(formats[index].name, 0);
        jump_in_upper_half();
        assert_int_equal(rdmsr(TOS), 1);
        assert_int_equal(rdmsr(formats[index].from_msr + 1), formats[index].from);
        assert_int_equal(rdmsr(formats[index].to_msr + 1), formats[index].to);
        if (formats[index].info)
            assert_int_equal(rdmsr(INFO + 1), formats[index].info);
    }
    start_arch(ARCH_EVERYTHING);
    jump_in_upper_half();
    assert_int_equal(rdmsr(ARCH_FROM), KERNEL);
    assert_int_equal(rdmsr(ARCH_INFO), 0x1200000000000003);
}

TEST(legacy_wraps_and_arch_shifts)
{
    start("knl", 0);
    for (uint64_t count = 1; count <= 9; count++)
        retire(MODEL_REL_JMP, count << 8, 0x10);
    assert_int_equal(rdmsr(TOS), 1);
    assert_int_equal(rdmsr(FROM + 1), 0x900);
    assert_int_equal(rdmsr(FROM + 2), 0x200);
    start_arch(ARCH_EVERYTHING);
    wrmsr(ARCH_DEPTH, 8);
    for (uint64_t count = 1; count <= 9; count++)
        retire(MODEL_REL_JMP, count << 8, 0x10);
    assert_int_equal(rdmsr(ARCH_FROM), 0x900);
    assert_int_equal(rdmsr(ARCH_FROM + 7), 0x200);
}

static const struct {
    enum model_kind kind;
    unsigned select_bit, control_bit, type;
} classes[] = {
    {MODEL_COND, 2, 16, 0},    {MODEL_REL_CALL, 3, 19, 4}, {MODEL_IND_CALL, 4, 20, 3}, {MODEL_RET, 5, 21, 5},
    {MODEL_IND_JMP, 6, 18, 1}, {MODEL_REL_JMP, 7, 17, 2},  {MODEL_FAR, 8, 22, 8},      {MODEL_SYSCALL, 8, 22, 8},
    {MODEL_IRET, 8, 22, 8},    {MODEL_INT, 8, 22, 8},      {MODEL_FAULT, 8, 22, 8},    {MODEL_INTERRUPT, 8, 22, 8},
};

TEST(each_filter_bit_governs_its_class)
{
    for (size_t index = 0; index < COUNT(classes); index++) {
        for (unsigned bit = 2; bit <= 8; bit++) {
            start("sandy-bridge", BIT(bit));
            retire_across(classes[index].kind, 0, 0);
            assert_int_equal(rdmsr(TOS), bit != classes[index].select_bit);
        }
        for (unsigned bit = 16; bit <= 22; bit++) {
            start_arch(7 | BIT(bit));
            retire_across(classes[index].kind, 0, 0);
            assert_int_equal(rdmsr(ARCH_FROM) != 0, bit == classes[index].control_bit);
            if (bit == classes[index].control_bit)
                assert_int_equal(rdmsr(ARCH_INFO) >> 56 & 15, classes[index].type);
        }
    }
}

TEST(nehalems_jump_bits_also_remove_calls_and_returns)
{
    start("nehalem", BIT(6) | BIT(7));
    retire_across(MODEL_REL_CALL, 0, 0);
    retire_across(MODEL_IND_CALL, 0, 0);
    retire_across(MODEL_RET, 0, 0);
    assert_int_equal(rdmsr(TOS), 0);
}

TEST(rings_are_judged_where_the_branch_ends)
{
    start("skylake", BIT(0));
    retire_across(MODEL_SYSCALL, 3, 0);
    assert_int_equal(rdmsr(TOS), 0);
    retire_across(MODEL_SYSCALL, 0, 3);
    assert_int_equal(rdmsr(FROM + 1), 0x1000);
    start_arch(0x7F0003);
    retire_across(MODEL_SYSCALL, 0, 3);
    assert_int_equal(rdmsr(ARCH_FROM), 0);
    retire_across(MODEL_SYSCALL, 3, 0);
    assert_int_equal(rdmsr(ARCH_FROM), UINT64_MAX);
    assert_int_equal(rdmsr(ARCH_TO), 0x2000);
}

TEST(zero_length_calls_depend_on_cpu_and_mode)
{
    static const struct {
        const char *name;
        uint64_t select, records;
    } runs[] = {{"skylake", 0, 1}, {"skylake", 0x3C4, 0}, {"broadwell", 0x3C4, 0}, {"haswell", 0x3C4, 1}};

    for (size_t index = 0; index < COUNT(runs); index++) {
        start(runs[index].name, runs[index].select);
        retire(MODEL_REL_CALL, 0x1000, 0x1002);
        assert_int_equal(rdmsr(TOS), runs[index].records);
    }
    start_arch(ARCH_EVERYTHING);
    retire(MODEL_REL_CALL, 0x1000, 0x1002);
    retire(MODEL_NOT_TAKEN, 0x1002, 0x1004);
    assert_int_equal(rdmsr(ARCH_FROM), 0);
}

static void call_twice_and_return(void)
{
    retire(MODEL_REL_CALL, 0x100, 0x200);
    retire(MODEL_REL_CALL, 0x200, 0x300);
    retire(MODEL_RET, 0x300, 0x202);
}

TEST(a_return_pops_in_call_stack_mode)
{
    start("skylake", 0x3C4);
    call_twice_and_return();
    assert_int_equal(rdmsr(TOS), 1);
    assert_int_equal(rdmsr(FROM + 1), 0x100);
    assert_int_equal(rdmsr(FROM + 2), 0);
    start_arch(0x38000B);
    call_twice_and_return();
    assert_int_equal(rdmsr(ARCH_FROM), 0x100);
    assert_int_equal(rdmsr(ARCH_FROM + 1) | rdmsr(ARCH_FROM + 31), 0);
}

TEST(only_a_debug_exception_stops_recording)
{
    start("haswell", 0);
    retire(MODEL_REL_JMP, 0x100, 0x200);
    retire(MODEL_INT, 0x200, 0x300);
    assert_int_equal(rdmsr(LER_FROM), 0x100);
    assert_int_equal(rdmsr(LER_TO), 0x200);
    retire(MODEL_DEBUG, 0x300, 0x400);
    assert_int_equal(rdmsr(DEBUGCTL), 0);
    assert_int_equal(rdmsr(TOS), 2);
    assert_int_equal(rdmsr(LER_FROM), 0x100);
    start_arch(ARCH_EVERYTHING);
    retire(MODEL_DEBUG, 0x300, 0x400);
    assert_int_equal(rdmsr(ARCH_CTL), ARCH_EVERYTHING - 1);
    assert_int_equal(rdmsr(ARCH_FROM), 0);
}

TEST(transactions_set_their_flags)
{
    start("broadwell", 0);
    model_retire(cpu, &(struct model_step){.kind = MODEL_REL_JMP, .from = 0x100, .to = 0x200, .in_transaction = true});
    retire(MODEL_ABORT, 0x200, 0x300);
    assert_int_equal(rdmsr(FROM + 1), BIT(62) | 0x100);
    assert_int_equal(rdmsr(FROM + 2), BIT(61) | 0x200);
    assert_int_equal(model_rtm(cpu), MODEL_RTM_WORKS);
    power_on("haswell", NULL);
    assert_int_equal(model_rtm(cpu), MODEL_RTM_ABSENT);
}

TEST(a_steady_branch_is_learnt_and_a_surprise_is_not)
{
    start("skylake", 0);
    for (unsigned turn = 0; turn < 8; turn++)
        retire(MODEL_COND, 0x100, 0x80);
    assert_true(rdmsr(INFO + 1) & BIT(63));
    assert_false(rdmsr(INFO + 8) & BIT(63));
    for (unsigned turn = 0; turn < 8; turn++)
        retire(MODEL_NOT_TAKEN, 0x100, 0x102);
    retire(MODEL_COND, 0x100, 0x80);
    assert_true(rdmsr(INFO + 9) & BIT(63));
}

TEST(a_mispredict_lengthens_the_next_record)
{
    start("skylake", 0);
    retire(MODEL_IND_JMP, 0x100, 0x200);
    retire(MODEL_REL_JMP, 0x200, 0x300);
    retire(MODEL_REL_JMP, 0x300, 0x400);
    assert_int_equal(rdmsr(INFO + 1), BIT(63) | 1);
    assert_int_equal(rdmsr(INFO + 2), 15);
    assert_int_equal(rdmsr(INFO + 3), 1);
}

TEST(cycle_counts_saturate)
{
    start("skylake", 0);
    for (unsigned turn = 0; turn < 70000; turn++)
        retire(MODEL_PLAIN, 0x100, 0x102);
    retire(MODEL_REL_JMP, 0x102, 0x200);
    assert_int_equal(rdmsr(INFO + 1), 0xFFFF);
}
