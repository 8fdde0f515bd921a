#include "arch/apic.h"

#include "lib/lbr/msr.h"

#define BASE_ADDRESS  UINT64_C(0x000ffffffffff000)
#define XAPIC_ID_BITS 0xff000000U

/* SDM, "x2APIC Register Address Space": an MSR's number follows from the offset in memory. */
enum apic_register {
    APIC_ID = 0x20,
    APIC_TASK_PRIORITY = 0x80,
    APIC_END_OF_INTERRUPT = 0xb0,
    APIC_SPURIOUS = 0xf0,
    APIC_TOP_IN_SERVICE = 0x170, /* vectors 0xe0 to 0xff */
    APIC_TOP_REQUESTED = 0x270,
    APIC_COMMAND = 0x300,
    APIC_DESTINATION = 0x310, /* in x2APIC mode it is the command's upper half */
    APIC_LVT_TIMER = 0x320,
    APIC_LVT_PMI = 0x340,
    APIC_LVT_LINT0 = 0x350,
    APIC_TIMER_START = 0x380,
    APIC_TIMER_NOW = 0x390,
    APIC_TIMER_DIVIDE = 0x3e0,
};

enum {
    MSR_TSC_DEADLINE = 0x6e0,
    MSR_X2APIC = 0x800,
    BASE_X2APIC = 1 << 10,
    BASE_ENABLED = 1 << 11,
    SPURIOUS_ENABLED = 1 << 8,
    DELIVER_NMI = 4 << 8,
    LVT_READ_ONLY = 1 << 12 | 1 << 14,
    LVT_MASKED = 1 << 16,
    TIMER_PERIODIC = 1 << 17,
    TIMER_DEADLINE = 1 << 18,
    DIVIDE_BY_128 = 0xa,
    CALIBRATIONS = 3,
    CALIBRATIONS_PER_SECOND = 200,
    COMMAND_ASSERT = 1 << 14,
    COMMAND_TO_SELF = 1 << 18,
    FIRST_TOP_VECTOR = 0xe0,
    OPEN_VECTORS = 16,
    TRIAL_TICKS = 1 << 10,
    SLEEP_TICKS = 1 << 17, /* 17 ms under KVM, which polls for 0.2 ms before it lets a halted vCPU sleep */

    /* A wait ends only when both have run out: an SMI could use up the ticks, and a fast CPU the turns. */
    WAIT_TICKS = 1 << 28,
    WAIT_TURNS = 1000,
};

static uint32_t read_register(const struct apic *apic, enum apic_register offset)
{
    if (apic->base_msr & BASE_X2APIC)
        return (uint32_t)cpu_read(apic->cpu, MSR_X2APIC + offset / 16);
    return apic->cpu->ops->read_mmio(apic->cpu->context, apic_page(apic->base_msr) + offset);
}

static void write_register(const struct apic *apic, enum apic_register offset, uint32_t value)
{
    if (apic->base_msr & BASE_X2APIC)
        cpu_write(apic->cpu, MSR_X2APIC + offset / 16, value);
    else
        apic->cpu->ops->write_mmio(apic->cpu->context, apic_page(apic->base_msr) + offset, value);
}

uint64_t apic_page(uint64_t base_msr)
{
    return (base_msr & (BASE_ENABLED | BASE_X2APIC)) == BASE_ENABLED ? base_msr & BASE_ADDRESS : 0;
}

bool apic_is_enabled(const struct apic *apic)
{
    return apic->base_msr & BASE_ENABLED;
}

void apic_take(struct apic *apic, struct cpu *cpu, uint64_t base_msr)
{
    *apic = (struct apic){.cpu = cpu, .base_msr = base_msr};
    if (!apic_is_enabled(apic))
        return;
    apic->firmware.task_priority = read_register(apic, APIC_TASK_PRIORITY);
    apic->firmware.spurious = read_register(apic, APIC_SPURIOUS);
    apic->firmware.lint0 = read_register(apic, APIC_LVT_LINT0) & ~(uint32_t)LVT_READ_ONLY;
    apic->firmware.pmi = read_register(apic, APIC_LVT_PMI) & ~(uint32_t)LVT_READ_ONLY;
    /* Lower vectors then stay pending (SDM, "Task and Processor Priorities"). */
    write_register(apic, APIC_TASK_PRIORITY, FIRST_OPEN_VECTOR - 16);
    write_register(apic, APIC_LVT_LINT0, apic->firmware.lint0 | LVT_MASKED);
    write_register(apic, APIC_SPURIOUS, apic->firmware.spurious | SPURIOUS_ENABLED);
    apic_mask_pmi(apic);
}

void apic_give_back(struct apic *apic)
{
    if (!apic_is_enabled(apic))
        return;
    write_register(apic, APIC_LVT_PMI, apic->firmware.pmi);
    write_register(apic, APIC_LVT_LINT0, apic->firmware.lint0);
    write_register(apic, APIC_SPURIOUS, apic->firmware.spurious);
    write_register(apic, APIC_TASK_PRIORITY, apic->firmware.task_priority);
}

static bool becomes_pending(const struct apic *apic, uint8_t vector)
{
    const struct cpu *cpu = apic->cpu;
    const uint64_t started = cpu->ops->read_tsc(cpu->context);

    for (uint64_t turn = 0; turn < WAIT_TURNS || cpu->ops->read_tsc(cpu->context) - started < WAIT_TICKS; turn++) {
        if (read_register(apic, APIC_TOP_REQUESTED) & BIT(vector - FIRST_TOP_VECTOR))
            return true;
    }
    return false;
}

bool apic_send_to_self(struct apic *apic, uint8_t vector)
{
    write_register(apic, APIC_COMMAND, COMMAND_TO_SELF | COMMAND_ASSERT | (uint32_t)vector);
    return becomes_pending(apic, vector);
}

/* Only a fixed interrupt may use the shorthand for self (SDM, "Interrupt Command Register"). */
struct apic_command apic_aim_nmi_at_self(struct apic *apic)
{
    const uint64_t command = COMMAND_ASSERT | DELIVER_NMI;
    const uint32_t id = read_register(apic, APIC_ID);

    if (apic->base_msr & BASE_X2APIC)
        return (struct apic_command){
            .write = {.msr = MSR_X2APIC + APIC_COMMAND / 16, .value = (uint64_t)id << 32 | command}};
    write_register(apic, APIC_DESTINATION, id & XAPIC_ID_BITS);
    return (struct apic_command){.address = apic_page(apic->base_msr) + APIC_COMMAND, .write.value = command};
}

void apic_route_pmi(struct apic *apic, uint8_t vector)
{
    write_register(apic, APIC_LVT_PMI, vector == VECTOR_NMI ? DELIVER_NMI : vector);
}

void apic_mask_pmi(struct apic *apic)
{
    write_register(apic, APIC_LVT_PMI, LVT_MASKED | FIRST_OPEN_VECTOR);
}

/* Leaves the timer masked. apic_cancel_alarm gives it back. */
static void take_timer(struct apic *apic)
{
    struct apic_timer *timer = &apic->firmware_timer;

    timer->lvt = read_register(apic, APIC_LVT_TIMER) & ~(uint32_t)LVT_READ_ONLY;
    timer->divide = read_register(apic, APIC_TIMER_DIVIDE);
    if (timer->lvt & TIMER_DEADLINE)
        timer->deadline = cpu_read(apic->cpu, MSR_TSC_DEADLINE);
    else
        timer->count = read_register(apic, timer->lvt & TIMER_PERIODIC ? APIC_TIMER_START : APIC_TIMER_NOW);
    apic->alarm_is_set = true;
    write_register(apic, APIC_LVT_TIMER, LVT_MASKED | FIRST_OPEN_VECTOR);
    write_register(apic, APIC_TIMER_DIVIDE, DIVIDE_BY_128);
}

/* The timer's interval encloses the TSC's, so an SMI or a host's pre-emption between two readings only adds ticks. */
static uint64_t calibrate(struct apic *apic, uint64_t tsc_per_second)
{
    const struct cpu *cpu = apic->cpu;
    uint64_t elapsed = 0;

    write_register(apic, APIC_TIMER_START, UINT32_MAX);

    const uint64_t started = cpu->ops->read_tsc(cpu->context);

    while (elapsed <= tsc_per_second / CALIBRATIONS_PER_SECOND)
        elapsed = cpu->ops->read_tsc(cpu->context) - started;
    return (UINT32_MAX - read_register(apic, APIC_TIMER_NOW)) * tsc_per_second / elapsed;
}

/* Not every CPU tells the timer's rate, so it is measured against the TSC. The lowest result is the truest. */
uint64_t apic_measure_timer(struct apic *apic, uint64_t tsc_per_second)
{
    uint64_t lowest = UINT64_MAX;

    take_timer(apic);
    for (unsigned i = 0; i < CALIBRATIONS; i++) {
        const uint64_t rate = calibrate(apic, tsc_per_second);

        lowest = rate < lowest ? rate : lowest;
    }
    apic_cancel_alarm(apic);
    return lowest;
}

void apic_set_alarm(struct apic *apic, uint8_t vector, uint64_t ticks)
{
    take_timer(apic);
    /* The firmware's count is stopped before unmasking, and ours starts after, so that no delay can lose the alarm. */
    write_register(apic, APIC_TIMER_START, 0);
    write_register(apic, APIC_LVT_TIMER, vector);
    write_register(apic, APIC_TIMER_START, ticks != 0 && ticks < UINT32_MAX ? (uint32_t)ticks : UINT32_MAX);
}

void apic_cancel_alarm(struct apic *apic)
{
    const struct apic_timer *timer = &apic->firmware_timer;

    if (!apic->alarm_is_set)
        return;
    apic->alarm_is_set = false;
    write_register(apic, APIC_TIMER_START, 0);
    write_register(apic, APIC_TIMER_DIVIDE, timer->divide);
    write_register(apic, APIC_LVT_TIMER, timer->lvt);
    if (!(timer->lvt & TIMER_DEADLINE)) {
        write_register(apic, APIC_TIMER_START, timer->count);
        return;
    }
    /*
     * The deadline is ignored unless the timer is in that mode already (SDM, "TSC-Deadline Mode"), and this WRMSR could
     * overtake the write to memory that sets the mode.
     */
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    read_register(apic, APIC_LVT_TIMER);
    cpu_write(apic->cpu, MSR_TSC_DEADLINE, timer->deadline);
}

static bool has_open_vector(const struct apic *apic, enum apic_register offset)
{
    return read_register(apic, offset) >> (FIRST_OPEN_VECTOR - FIRST_TOP_VECTOR) != 0;
}

void apic_settle(struct apic *apic, void (*let_one_in)(void))
{
    for (uint32_t step = 0; step < 2 * OPEN_VECTORS; step++) {
        if (has_open_vector(apic, APIC_TOP_IN_SERVICE))
            write_register(apic, APIC_END_OF_INTERRUPT, 0);
        else if (has_open_vector(apic, APIC_TOP_REQUESTED))
            let_one_in();
        else
            return;
    }
}

void apic_sleep(struct apic *apic, uint8_t vector, void (*halt)(void))
{
    apic_set_alarm(apic, vector, TRIAL_TICKS);

    const bool alarm_works = becomes_pending(apic, vector);

    apic_cancel_alarm(apic);
    if (!alarm_works)
        return;
    apic_settle(apic, halt);
    apic_set_alarm(apic, vector, SLEEP_TICKS);
    halt();
    apic_cancel_alarm(apic);
    apic_settle(apic, halt);
}
