/* One logical CPU of the guest: its registers, its model, and the ways of making QEMU run it. */
#ifndef QEMU_GUEST_CORE_H
#define QEMU_GUEST_CORE_H

#include "qemu/guest/accesses.h"
#include "qemu/guest/gdb.h"
#include "qemu/x86/instruction.h"
#include "qemu/x86/interpreter.h"
#include "qemu/x86/memory.h"
#include "qemu/guest/raw_stack.h"
#include "qemu/guest/pmi_meter.h"

enum {
    DECODED_SLOTS = 1 << 16,
    KNOWN_SELECTORS = 64,
    VECTOR_DEBUG = 1,
    VECTOR_NMI = 2,
};

/* What all cores share. */
struct guest {
    struct gdb gdb;
    struct memory memory;
    struct instruction decoded[DECODED_SLOTS];
    const struct core *selected;    /* whose registers the debugger reads and writes */
    struct access_report *accesses; /* NULL to report none */
    unsigned step_flags;            /* as QEMU has them; 0 before the first step */
    bool holds_timers;              /* time passes only in the steps that ask for it */
    bool mappings_changed;
    bool step_all;
};

/* What only QEMU's monitor tells. */
struct system_state {
    uint64_t idt;
    uint64_t debug_address[4], debug_control;
    uint64_t known_selectors, selectors_64_bit; /* a bit for each; none known means that all of this is stale */
};

/* A write to a register of the local APIC that is still to be made. */
struct apic_write {
    bool pending;
    unsigned delay; /* instructions */
    uint64_t address;
    uint32_t value;
};

/* The APIC's timer when we last looked at it. */
struct timer_reading {
    unsigned steps_since;
    uint64_t host_time;
    uint64_t initial_count, count; /* 0 unless it was a running one-shot timer */
};

struct core {
    struct guest *guest;
    unsigned number;
    struct model *model;
    struct registers registers;
    bool registers_changed; /* by us, since QEMU last saw them */
    struct system_state system;
    unsigned unsettled_steps; /* an interrupt may be pending, so QEMU must take this many steps */
    unsigned deaf_steps;      /* ... but not deliver it in these */
    bool after_sti;
    bool needs_timers; /* in the next step */
    struct apic_write ipi, pmi_mask, timer_count;
    struct timer_reading timer;
    uint64_t searched_tables; /* the CR3 under which the APIC was last looked for */
    struct pmi_meter meter;
    struct raw_stack raw_stack;
    uint8_t compare_length; /* of the last instruction, if it was a CMP or TEST */
    unsigned transaction_depth, transaction_length;
    struct registers before_transaction; /* with RIP at the fallback */
    struct journal journal;
};

/* What an interrupt or exception pushed. */
struct frame {
    uint64_t rip, cs, flags, rsp;
};

void core_read_registers(struct core *core);

/* Lets all cores run; returns the number of the one that stopped. */
unsigned core_resume_all(struct core *core);

/* Runs this core alone: for one instruction or the delivery of one interrupt, or until it reaches `address`. */
void core_step(struct core *core, bool take_interrupts);
void core_run_to(struct core *core, uint64_t address);

/* Steps over `bytes` in place of what is at RIP, which is then put back. */
void core_step_other_bytes(struct core *core, const uint8_t *bytes, size_t size);

/* Executes one instruction of our own, with these values in RAX and RCX, and puts the registers back. */
void core_execute_aside(struct core *core, const uint8_t *bytes, size_t size, uint64_t rax, uint64_t rcx);

/* The instruction at RIP; lasts until the next call. */
const struct instruction *core_instruction(struct core *core);

const struct system_state *core_system_state(struct core *core);

/* The frame at RSP and its address, supposing that a handler has just been entered. */
uint64_t core_frame_address(const struct core *core);
struct frame core_frame(struct core *core);

/* The address of a vector's gate, and of its handler. */
uint64_t core_gate(struct core *core, unsigned vector);
uint64_t core_handler(struct core *core, unsigned vector);

uint64_t host_nanoseconds(void);

/* The hexadecimal number after `label` in a monitor's text; 0 without one. */
uint64_t monitor_value(const char *text, const char *label);

#endif
