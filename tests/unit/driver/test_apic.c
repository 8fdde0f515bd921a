/* QEMU's emulator has no x2APIC, so both modes run here against a small APIC that accepts only its own kind of access.
 */
#include "tests/unit/driver/rig.h"

#define XAPIC    UINT64_C(0x1fee00900)
#define X2APIC   UINT64_C(0xfee00d00)
#define DISABLED UINT64_C(0xfee00100)

enum {
    TPR = 0x08,
    EOI = 0x0b,
    SVR = 0x0f,
    ISR7 = 0x17,
    IRR7 = 0x27,
    ICR = 0x30,
    TIMER = 0x32,
    PMI = 0x34,
    LINT0 = 0x35,
    TIMER_START = 0x38,
    TIMER_NOW = 0x39,
    DIVIDE = 0x3e,
    MSR_DEADLINE = 0x6e0,
};

static struct fake {
    uint64_t base;
    uint32_t registers[0x40];
    uint32_t sent;        /* the bit in IRR7 of an IPI under way */
    uint64_t polls_to_go; /* until it arrives */
    uint64_t tsc, tsc_step;
    uint64_t stall_in; /* a long SMI comes at this moment from now; there is one on either side of each RDTSC */
    uint64_t timer_started, deadline;
    bool alarm_works;
    unsigned sleeps;
} fake;

static uint32_t read_register(uint64_t index)
{
    if (index == IRR7 && fake.sent != 0 && fake.polls_to_go-- == 0) {
        fake.registers[IRR7] |= fake.sent;
        fake.sent = 0;
    }
    if (index == IRR7 && fake.alarm_works && fake.registers[TIMER] == 0xf3 && fake.registers[TIMER_START] != 0)
        fake.registers[IRR7] |= 1U << (0xf3 - 0xe0);
    /* One tick of the timer to a hundred of the TSC. */
    if (index == TIMER_NOW)
        return fake.registers[TIMER_START] - (uint32_t)((fake.tsc - fake.timer_started) / 100);
    return fake.registers[index];
}

static void write_register(uint64_t index, uint32_t value)
{
    if (index == ICR) {
        assert_int_equal(value & 0xc0700, 0x40000);
        fake.sent = 1U << ((value & 0xff) - 0xe0);
    } else if (index == EOI) {
        assert_int_not_equal(fake.registers[ISR7] >> 16, 0);
        fake.registers[ISR7] &= ~(0x80000000U >> __builtin_clz(fake.registers[ISR7]));
    } else {
        fake.registers[index] = value;
        fake.timer_started = index == TIMER_START ? fake.tsc : fake.timer_started;
        fake.deadline = index == TIMER ? 0 : fake.deadline;
    }
}

static bool read_msr(void *unused, uint32_t msr, uint64_t *value)
{
    (void)unused;
    assert_int_equal(fake.base, X2APIC);
    *value = msr == MSR_DEADLINE ? fake.deadline : read_register(msr - 0x800);
    return true;
}

static bool write_msr(void *unused, uint32_t msr, uint64_t value)
{
    (void)unused;
    assert_int_equal(fake.base, X2APIC);
    if (msr == MSR_DEADLINE)
        fake.deadline = value;
    else
        write_register(msr - 0x800, (uint32_t)value);
    return true;
}

static uint32_t read_mmio(void *unused, uint64_t address)
{
    (void)unused;
    assert_int_equal(fake.base, XAPIC);
    return read_register((address - UINT64_C(0x1fee00000)) / 16);
}

static void write_mmio(void *unused, uint64_t address, uint32_t value)
{
    (void)unused;
    assert_int_equal(fake.base, XAPIC);
    write_register((address - UINT64_C(0x1fee00000)) / 16, value);
}

static void pass_moment(void)
{
    if (fake.stall_in != 0 && --fake.stall_in == 0)
        fake.tsc += 100000000;
}

static uint64_t read_tsc(void *unused)
{
    (void)unused;
    pass_moment();

    const uint64_t tsc = fake.tsc += fake.tsc_step;

    pass_moment();
    return tsc;
}

static void let_one_in(void)
{
    const uint32_t highest = 0x80000000U >> __builtin_clz(fake.registers[IRR7]);

    fake.registers[IRR7] &= ~highest;
    fake.registers[ISR7] |= highest;
}

static struct apic take(uint64_t base)
{
    static const struct cpu_ops ops = {read_msr, write_msr, NULL, read_mmio, write_mmio, read_tsc};
    static struct cpu cpu = {.ops = &ops};
    struct apic apic;

    fake = (struct fake){
        .base = base,
        .registers = {[TPR] = 0x05, [SVR] = 0x0f, [TIMER] = 0x20020, [PMI] = 0x10000, [LINT0] = 0x700, [IRR7] = 1},
        .tsc_step = 1000,
    };
    apic_take(&apic, &cpu, base);
    return apic;
}

static void borrow_and_return(uint64_t base)
{
    struct apic apic = take(base);

    assert_int_equal(fake.registers[TPR], 0xe0);
    assert_int_equal(fake.registers[LINT0], 0x10700);
    assert_int_equal(fake.registers[SVR], 0x10f);
    assert_int_equal(fake.registers[TIMER], 0x20020);

    fake.polls_to_go = 50;
    assert_true(apic_send_to_self(&apic, 0xf1));
    apic_route_pmi(&apic, VECTOR_NMI);
    assert_int_equal(fake.registers[PMI], 0x400);
    apic_route_pmi(&apic, 0xf2);
    assert_int_equal(fake.registers[PMI], 0xf2);
    fake.registers[ISR7] = 1U << (0xf2 - 0xe0);

    /* Ours are gone, and the firmware's own pending vector is still there. */
    apic_settle(&apic, let_one_in);
    assert_int_equal(fake.registers[ISR7], 0);
    assert_int_equal(fake.registers[IRR7], 1);

    apic_give_back(&apic);
    assert_int_equal(fake.registers[TPR], 0x05);
    assert_int_equal(fake.registers[LINT0], 0x700);
    assert_int_equal(fake.registers[SVR], 0x0f);
    assert_int_equal(fake.registers[PMI], 0x10000);
}

TEST(both_modes_are_borrowed_and_returned)
{
    borrow_and_return(XAPIC);
    borrow_and_return(X2APIC);
    assert_int_equal(apic_page(XAPIC), UINT64_C(0x1fee00000));
    assert_int_equal(apic_page(X2APIC), 0);
}

TEST(a_disabled_apic_is_never_touched)
{
    struct apic apic = take(DISABLED);

    assert_false(apic_is_enabled(&apic));
    assert_int_equal(apic_page(DISABLED), 0);
    apic_give_back(&apic);
}

TEST(a_wait_needs_both_the_deadline_and_the_turns)
{
    struct apic apic = take(X2APIC);

    fake.tsc_step = UINT64_C(1) << 40; /* a long SMI */
    fake.polls_to_go = 900;
    assert_true(apic_send_to_self(&apic, 0xf1));

    apic = take(X2APIC);
    fake.polls_to_go = 100000;
    assert_true(apic_send_to_self(&apic, 0xf1));

    apic = take(X2APIC);
    fake.polls_to_go = UINT64_MAX;
    assert_false(apic_send_to_self(&apic, 0xf1));
}

static void borrow_timer(uint32_t lvt)
{
    struct apic apic = take(X2APIC);

    fake.registers[TIMER] = lvt;
    fake.registers[TIMER_START] = 5000;
    fake.registers[DIVIDE] = 0xb;
    fake.deadline = 777;
    fake.tsc = 100000;

    const uint64_t timer_per_second = apic_measure_timer(&apic, 1000000000);
    const uint64_t measured_at = fake.tsc;

    assert_int_equal(fake.registers[TIMER], lvt);
    apic_set_alarm(&apic, 0xf3, 7 * timer_per_second);
    assert_int_equal(fake.tsc, measured_at);
    assert_int_equal(fake.registers[TIMER], 0xf3);
    assert_in_range(fake.registers[TIMER_START], 69000000, 71000000);
    apic_cancel_alarm(&apic);
    assert_int_equal(fake.registers[TIMER], lvt);
    assert_int_equal(fake.registers[DIVIDE], 0xb);
}

TEST(a_stall_at_any_moment_does_not_change_the_timers_rate)
{
    for (uint64_t moment = 1; moment < 400; moment++) {
        struct apic apic = take(X2APIC);

        fake.tsc_step = 100000;
        fake.stall_in = moment;

        const uint64_t timer_per_second = apic_measure_timer(&apic, 1000000000);

        assert_in_range(timer_per_second, 10000000, 10200000);
    }
}

TEST(the_firmwares_timer_goes_on_after_an_alarm)
{
    borrow_timer(0x20020);
    assert_int_equal(fake.registers[TIMER_START], 5000);
    borrow_timer(0x00020);
    assert_int_equal(fake.registers[TIMER_START], 4000);
    borrow_timer(0x40020);
    assert_int_equal(fake.deadline, 777);
}

/* It must never be called with nothing to end it. */
static void halt(void)
{
    fake.sleeps += fake.registers[IRR7] >> 16 == 0;
    assert_int_not_equal(read_register(IRR7) >> 16, 0);
    let_one_in();
}

static unsigned count_sleeps(bool alarm_works)
{
    struct apic apic = take(X2APIC);

    fake.alarm_works = alarm_works;
    fake.registers[TIMER] = 0x20020;
    apic_sleep(&apic, 0xf3, halt);
    assert_int_equal(fake.registers[TIMER], 0x20020);
    assert_int_equal((fake.registers[IRR7] | fake.registers[ISR7]) >> 16, 0);
    return fake.sleeps;
}

TEST(a_sleep_needs_an_alarm_that_works)
{
    assert_int_equal(count_sleeps(true), 1);
    assert_int_equal(count_sleeps(false), 0);
}
