/* The local APIC, in whichever mode the firmware left it. Interrupts are disabled throughout. */
#ifndef ARCH_APIC_H
#define ARCH_APIC_H

#include "arch/cpu.h"
#include "arch/trap.h"

enum {
    MSR_APIC_BASE = 0x1b,
    FIRST_OPEN_VECTOR = 0xf0, /* lower ones are held back for the firmware, its timer's among them */
};

struct apic {
    struct cpu *cpu;
    uint64_t base_msr;
    struct {
        uint32_t task_priority, spurious, lint0, pmi;
    } firmware;
    struct apic_timer {
        uint32_t lvt, divide, count;
        uint64_t deadline;
    } firmware_timer; /* while the alarm is set */
    bool alarm_is_set;
};

/* The page to map for a value of IA32_APIC_BASE, or 0 if the registers are not in memory. */
uint64_t apic_page(uint64_t base_msr);

/* Keeps the firmware's interrupts out, without losing one or stopping its timer. */
void apic_take(struct apic *apic, struct cpu *cpu, uint64_t base_msr);
/* Does nothing to a zeroed apic. */
void apic_give_back(struct apic *apic);

/* The functions below need this to be true. */
bool apic_is_enabled(const struct apic *apic);

/* Sends an open vector to this CPU and waits until it is pending. False if it never is. */
bool apic_send_to_self(struct apic *apic, uint8_t vector);

/* A command that is left to straight-line code: a store of the write's value at `address`, or if that is 0 the write.
 */
struct apic_command {
    uint64_t address;
    struct msr_write write;
};

/* The command that sends this CPU an NMI. Nothing can keep one pending, so it cannot be sent in advance. */
struct apic_command apic_aim_nmi_at_self(struct apic *apic);

/* Unmasks the PMI, as an open vector or VECTOR_NMI. Each PMI masks it again (SDM, "Local Vector Table"). */
void apic_route_pmi(struct apic *apic, uint8_t vector);
void apic_mask_pmi(struct apic *apic);

/* The timer's ticks in a second. Measuring them takes 15 ms. */
uint64_t apic_measure_timer(struct apic *apic, uint64_t tsc_per_second);

/*
 * Raises an open vector after so many ticks: at most those of 500 s, or it may come early. The firmware's clock stands
 * still until the alarm is cancelled. Cancelling does nothing if no alarm is set.
 */
void apic_set_alarm(struct apic *apic, uint8_t vector, uint64_t ticks);
void apic_cancel_alarm(struct apic *apic);

/*
 * Calls `halt` with an alarm due in some milliseconds. No open vector may be in service. A halt has no bound of its
 * own, so it is left out unless a trial shows that the alarm works.
 */
void apic_sleep(struct apic *apic, uint8_t vector, void (*halt)(void));

/* Ends the open vectors in service, and takes and ends any still pending by calling `let_one_in`. */
void apic_settle(struct apic *apic, void (*let_one_in)(void));

#endif
