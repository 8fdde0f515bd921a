#include "arch/constants.h"

#include "arch/pmi.h"
#include "arch/switch.h"
#include "arch/window.h"
#include "lib/sample/raw.h"

static void export_sampling(void)
{
    EXPORT_AS(PMI_STATE_SIZE, sizeof(struct pmi_state));
    EXPORT_AS(PMI_NEXT, offsetof(struct pmi_state, next));
    EXPORT_AS(PMI_WANTED, offsetof(struct pmi_state, wanted));
    EXPORT_AS(PMI_LAST_STUB, offsetof(struct pmi_state, last_stub));
    EXPORT_AS(PMI_DEPTH, offsetof(struct pmi_state, depth));
    EXPORT_AS(PMI_TOS_MSR, offsetof(struct pmi_state, tos_msr));
    EXPORT_AS(PMI_BANK_MSRS, offsetof(struct pmi_state, bank_msrs));
    EXPORT_AS(PMI_COUNTER_MSR, offsetof(struct pmi_state, counter_msr));
    EXPORT_AS(PMI_PERIOD_NOW, offsetof(struct pmi_state, period));
    EXPORT_AS(PMI_LEAST_PERIOD, offsetof(struct pmi_state, least_period));
    EXPORT_AS(PMI_PERIOD_SPAN, offsetof(struct pmi_state, period_span));
    EXPORT_AS(PMI_RANDOM, offsetof(struct pmi_state, random));
    EXPORT_AS(PMI_OVERSHOOT_MSR, offsetof(struct pmi_state, overshoot_msr));
    EXPORT_AS(PMI_EVENTS, offsetof(struct pmi_state, events));
    EXPORT_AS(PMI_APIC_PAGE, offsetof(struct pmi_state, apic_page));
    EXPORT_AS(PMI_VECTOR, offsetof(struct pmi_state, vector));
    EXPORT_AS(PMI_ACKNOWLEDGE, offsetof(struct pmi_state, acknowledge));
    EXPORT_AS(PMI_RESUMES, offsetof(struct pmi_state, resumes));
    EXPORT_AS(PMI_RESUME_COUNT, offsetof(struct pmi_state, resume_count));

    EXPORT_AS(RAW_IP, offsetof(struct raw_sample, ip));
    EXPORT_AS(RAW_TOS, offsetof(struct raw_sample, tos));
    EXPORT_AS(RAW_VALUES, offsetof(struct raw_sample, values));
}

void export_constants(void)
{
    export_sampling();
    EXPORT(SELECTOR_CODE0);
    EXPORT(SELECTOR_DATA0);
    EXPORT(SELECTOR_EMPTY);
    EXPORT(SELECTOR_CODE0_32);
    EXPORT(SELECTOR_CODE3_32);
    EXPORT(SELECTOR_CODE3);
    EXPORT(SELECTOR_DATA3);
    EXPORT(SELECTOR_OTHER_CODE0);
    EXPORT(SELECTOR_TASK);
    EXPORT(VECTOR_NMI);
    EXPORT(VECTOR_FINISH);
    EXPORT(VECTOR_IPI);
    EXPORT(VECTOR_PMI);
    EXPORT(VECTOR_PAUSE);
    EXPORT(VECTOR_RESUME);
    EXPORT(VECTOR_COUNT);
    EXPORT(STUB_SIZE);
    EXPORT(STUB_STOP_SIZE);

    EXPORT_AS(MSR_WRITE_SIZE, sizeof(struct msr_write));
    EXPORT_AS(MSR_WRITE_MSR, offsetof(struct msr_write, msr));
    EXPORT_AS(MSR_WRITE_VALUE, offsetof(struct msr_write, value));

    EXPORT_AS(WINDOW_ENTRY, offsetof(struct window, entry));
    EXPORT_AS(WINDOW_START, offsetof(struct window, start));
    EXPORT_AS(WINDOW_START_COUNTER, offsetof(struct window, start_counter));
    EXPORT_AS(WINDOW_STOP, offsetof(struct window, stop));
    EXPORT_AS(WINDOW_REPLACED_BY_CODE, offsetof(struct window, replaced_by_code));
    EXPORT_AS(WINDOW_REPLACED_BY_STUB, offsetof(struct window, replaced_by_stub));
    EXPORT_AS(WINDOW_REPLACED_BY_NMI, offsetof(struct window, replaced_by_nmi));
    EXPORT_AS(WINDOW_RING0_STACK, offsetof(struct window, ring0_stack));
    EXPORT_AS(WINDOW_RING3_STACK, offsetof(struct window, ring3_stack));
    EXPORT_AS(WINDOW_RSI, offsetof(struct window, rsi));
    EXPORT_AS(WINDOW_R13, offsetof(struct window, r13));
    EXPORT_AS(WINDOW_R15, offsetof(struct window, r15));

    EXPORT_AS(SWITCH_GDT, offsetof(struct cpu_tables, gdt));
    EXPORT_AS(SWITCH_IDT, offsetof(struct cpu_tables, idt));
    EXPORT_AS(SWITCH_CR3, offsetof(struct cpu_tables, cr3));
    EXPORT_AS(SWITCH_CR4, offsetof(struct cpu_tables, cr4));
}
