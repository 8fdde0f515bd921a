#include "qemu/guest/apic.h"

#include "qemu/guest/guest.h"

#define APIC_BASE UINT64_C(0xFEE00000)

enum {
    APIC_COMMAND = 0x300,
    APIC_LVT_PERFORMANCE = 0x340,
    APIC_INITIAL_COUNT = 0x380,
    LVT_TIMER_MODE = 3 << 17,
    LVT_VECTOR_AND_MODE = 0x7FF,
    LVT_MASKED = 1 << 16,
    MODE_NMI = 0x400,
    MSI_DESTINATION_SHIFT = 12,
    FIRMWARE_TIMER_VECTOR = 0x20,
    STEPS_BETWEEN_CLOCK_READINGS = 256,
    TIMER_CHECK_NS = 100000000,
};

/* The debugger cannot reach the APIC's registers, but its writes to that page are taken as MSIs. */
static void send_message(struct core *core, uint32_t vector_and_mode)
{
    gdb_write(APIC_BASE | core->number << MSI_DESTINATION_SHIFT, &vector_and_mode, sizeof vector_and_mode);
    interrupts_expect(&core->interrupts, INTERRUPT_RAISED);
}

static void note_address(void *context, const struct mapping *mapping)
{
    uint64_t *address = context;

    if (mapping->writable)
        *address = mapping->virtual + (APIC_BASE - mapping->physical);
}

static bool reaches_apic(struct core *core, uint64_t address)
{
    const struct mapping *page = memory_translate(&core->guest->memory, &core->registers, address);

    return page != NULL && page->writable && page->physical == APIC_BASE;
}

/* Whether the page tables in use map the APIC. Linux's are slow to search, so the last answer is tried first. */
static bool find_page(struct core *core)
{
    struct apic *apic = &core->apic;

    if (!reaches_apic(core, apic->page) && apic->searched_cr3 != core->registers.cr3) {
        apic->searched_cr3 = core->registers.cr3;
        memory_find_mappings(&core->guest->memory, &core->registers, APIC_BASE, APIC_BASE + PAGE_BYTES, note_address,
                             &apic->page);
    }
    return reaches_apic(core, apic->page);
}

/* The guest may have mapped the APIC since the last search, so one more is allowed. */
static void plan_write(struct apic *apic, struct apic_write *write, uint32_t value)
{
    *write = (struct apic_write){.pending = true, .value = value};
    apic->searched_cr3 = 0;
}

void apic_advance_timer(struct core *core)
{
    struct apic *apic = &core->apic;

    if (++apic->timer.steps_since % STEPS_BETWEEN_CLOCK_READINGS != 0)
        return;

    const struct timer_reading last = apic->timer;
    const uint64_t now = host_nanoseconds();
    const uint64_t elapsed = now - last.host_time;

    if (elapsed < TIMER_CHECK_NS)
        return;

    const char *text = gdb_info("lapic", (int)core->number);
    const uint32_t entry = (uint32_t)gdb_number(text, "LVTT\t", 16);
    const uint64_t ns_per_count = gdb_number(text, "divide by ", 10);
    const uint64_t initial_count = gdb_number(text, "initial_count = ", 10);
    const uint64_t count = gdb_number(text, "current_count = ", 10);

    apic->timer = (struct timer_reading){.host_time = now};
    if ((entry & (LVT_MASKED | LVT_TIMER_MODE)) || count == 0 || ns_per_count == 0 ||
        (apic->timer_count.pending && apic->timer_count.value == 0))
        return;
    apic->timer.initial_count = initial_count;
    apic->timer.count = count;
    /*
     * The last reading is no guide if the guest has since started the timer anew, or has run freely for long. But while
     * a write of ours is pending, it is ahead of QEMU's count, and is the one to go by.
     */
    if (!apic->timer_count.pending &&
        (initial_count != last.initial_count || count > last.count || elapsed / 2 > TIMER_CHECK_NS))
        return;

    const uint64_t passed = elapsed / ns_per_count;
    const uint64_t left = last.count > passed ? last.count - passed : 0;

    if (left >= count)
        return;
    /* Writing zero only stops the timer, so an interrupt that is due is sent from here. */
    apic->timer.count = left;
    plan_write(apic, &apic->timer_count, (uint32_t)left);
    if (left == 0)
        send_message(core, (uint8_t)entry);
}

static void raise_pmi(struct core *core)
{
    struct apic *apic = &core->apic;
    const uint32_t entry = (uint32_t)gdb_number(gdb_info("lapic", (int)core->number), "LVTPC", 16);

    if ((entry & LVT_MASKED) || apic->pmi_mask.pending)
        return;
    send_message(core, entry & LVT_VECTOR_AND_MODE);
    apic->pmi_handler = core_handler(core, entry & MODE_NMI ? VECTOR_NMI : (uint8_t)entry);
    plan_write(apic, &apic->pmi_mask, entry | LVT_MASKED);
}

void apic_raise(struct core *core, enum model_signal signal)
{
    if (signal == MODEL_PMI)
        raise_pmi(core);
    else
        send_message(core, signal == MODEL_NMI ? MODE_NMI : FIRMWARE_TIMER_VECTOR);
}

bool apic_note_step(struct apic *apic, const struct model_step *step)
{
    if (step->kind != MODEL_INTERRUPT || step->to != apic->pmi_handler)
        return false;
    apic->pmi_handler = 0;
    return true;
}

uint64_t apic_ipi_register(struct core *core)
{
    return find_page(core) ? core->apic.page + APIC_COMMAND : 0;
}

bool apic_sends_ipi(struct core *core, const struct instruction *instruction, const struct registers *before)
{
    if (!instruction->writes_memory)
        return false;

    const uint64_t address = operand_address(instruction, &instruction->operands[0], before);

    return address % PAGE_BYTES == APIC_COMMAND && reaches_apic(core, address);
}

static void make_write(struct core *core, struct apic_write *write, uint64_t address)
{
    static const uint8_t store_ecx_at_rax[] = {0x89, 0x08};

    core_inject(core, store_ecx_at_rax, sizeof store_ecx_at_rax, address, write->value);
    write->pending = false;
}

/* The store takes two bytes at RIP for a moment, and must not fault. */
static bool can_inject_store(struct core *core, const struct instruction *next)
{
    return ring_of(&core->registers) == 0 && core_can_fetch(core, 2) && next->length != 0;
}

bool apic_make_due_write(struct core *core, const struct instruction *next)
{
    struct apic *apic = &core->apic;

    if (!apic_has_writes(apic) || !can_inject_store(core, next))
        return false;
    if (apic->timer_count.pending && find_page(core)) {
        apic->timer.initial_count = apic->timer_count.value;
        make_write(core, &apic->timer_count, apic->page + APIC_INITIAL_COUNT);
        return true;
    }
    if (apic->pmi_mask.pending && find_page(core)) {
        make_write(core, &apic->pmi_mask, apic->page + APIC_LVT_PERFORMANCE);
        return true;
    }
    /*
     * Under page-table isolation a handler starts on page tables that lack the APIC. If it returns without ever having
     * mapped it, it has not unmasked LVTPC either, and the writes are given up.
     */
    if (next->kind == MODEL_IRET && apic->pmi_handler == 0)
        apic->pmi_mask.pending = apic->timer_count.pending = false;
    return false;
}
