/*
 * The sampling PMI handler. It copies the raw stack to memory, reloads the counter and resumes, in as few MSR accesses
 * as the hardware allows. It makes no call and no return, so in call-stack mode it needs no freeze.
 */
#ifndef ARCH_PMI_H
#define ARCH_PMI_H

#include "arch/cpu.h"

enum { PMI_MAX_RESUMES = 2 };

/* An MSR number of 0 means that there is none to access. */
struct pmi_state {
    uint8_t *next;   /* where the next struct raw_sample goes */
    uint64_t wanted; /* at 0 the handler ends the window, by going on to `last_stub` */
    uint64_t last_stub;
    uint32_t depth;
    uint32_t tos_msr;
    uint32_t bank_msrs[3]; /* FROM, TO and INFO */

    uint32_t counter_msr;
    uint32_t period;                    /* in force */
    uint32_t least_period, period_span; /* the next is least_period plus a random number below the span */
    uint32_t random;
    uint32_t overshoot_msr; /* the counter again, if its events are to be added up exactly */
    uint64_t events;        /* in the periods that have ended */

    uint64_t apic_page; /* 0 with x2APIC */
    uint32_t vector;
    struct msr_write acknowledge;
    /* The last `resume_count` of these end the handler, with no branch after them but its IRET. */
    struct msr_write resumes[PMI_MAX_RESUMES];
    uint32_t resume_count;
};

extern struct pmi_state pmi_state;

/* The second is for a CPU that does not freeze, and stops recording first. */
extern const char pmi_entry[], pmi_entry_stopping[];
/* The handler's IRET. It also serves as the handler of events that are to be passed over. */
extern const char pmi_return[];

#endif
