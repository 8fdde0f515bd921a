/* One logical CPU of the guest: its registers, its model, and the ways of making QEMU run it. */
#ifndef QEMU_GUEST_CORE_H
#define QEMU_GUEST_CORE_H

#include "qemu/guest/apic.h"
#include "qemu/guest/interrupts.h"
#include "qemu/guest/pmi_meter.h"
#include "qemu/guest/raw_stack.h"
#include "qemu/guest/transaction.h"
#include "qemu/plugin/trace.h"

enum { KNOWN_SELECTORS = 64, VECTOR_DEBUG = 1, VECTOR_NMI = 2 };

/* What QEMU may do in a single step, in place of the instruction. The values are its gdbstub's. */
enum step_mode {
    STEP_WITH_INTERRUPTS = 1,
    STEP_WITHOUT_TIMERS = 5, /* it delivers an interrupt that is pending, but no time passes */
    STEP_WITHOUT_INTERRUPTS = 7,
};

/* What only QEMU's monitor tells. Asking is slow, so it is cached, along with the width of each code segment seen. */
struct system_state {
    uint64_t idt, idt_limit;
    uint64_t debug_address[4], debug_control;
    uint64_t known_selectors, selectors_64_bit; /* a bit for each; none known means that all of this is stale */
};

/* What step.c remembers of INTs and events, by which a traced run tells a new frame from an old one. 0 is none. */
struct nesting {
    uint64_t frame;               /* the address of the last one's, until an IRET */
    uint64_t interrupted_handler; /* one that an interrupt struck at its first instruction, until the return to it */
};

struct core {
    struct guest *guest;
    unsigned number;
    struct model *model; /* NULL for plain QEMU */
    struct registers registers;
    struct registers registers_in_qemu; /* as last read; what differs is written before QEMU runs */
    struct system_state system;

    /* Each of these belongs to one file. */
    struct interrupts interrupts;
    struct apic apic;
    struct transaction transaction;
    struct pmi_meter meter;
    struct raw_stack raw_stack;
    struct nesting nesting;

    uint8_t compare_length; /* step.c's: of the last instruction, if it was a CMP or TEST */
    bool has_halted;        /* the last step that was reported is a HLT */
};

/* What an interrupt or exception pushed. */
struct frame {
    uint64_t rip, cs, flags, rsp;
};

void core_read_registers(struct core *core);

/* Lets all cores run; returns the number of the one that stopped. */
unsigned core_resume_all(struct core *core);

/* Runs this core alone: for one instruction or the delivery of one interrupt, or until it reaches `address`. */
void core_step(struct core *core, enum step_mode mode);
void core_run_to(struct core *core, uint64_t address);

/*
 * Lets this core run alone, and waits for it to stop. In between, while it waits in the plugin, core_glance() reads its
 * CS and RSP. That is slow, so a caller that needs only CS and knows it passes that in place of 0.
 */
void core_start_run(struct core *core);
void core_end_run(struct core *core);
void core_glance(struct core *core, uint16_t known_cs);

/* Steps over `bytes` in place of what is at RIP, which is then put back. The second allows no interrupt. */
void core_step_other_bytes_with(struct core *core, const uint8_t *bytes, size_t size, enum step_mode mode);
void core_step_other_bytes(struct core *core, const uint8_t *bytes, size_t size);

/* Executes one instruction of our own, with these values in RAX and RCX, and puts the registers back. */
void core_inject(struct core *core, const uint8_t *bytes, size_t size, uint64_t rax, uint64_t rcx);

/* The instruction at RIP; lasts until the next call. */
const struct instruction *core_instruction(struct core *core);

/* Any other. A code segment in which the core has not been seen is taken to be one of 64 bits. */
void core_decode(struct core *core, struct instruction *instruction, uint64_t address, uint16_t cs);

/* Whether fetching so many bytes at RIP is certain neither to fault nor to set an accessed bit. */
bool core_can_fetch(struct core *core, size_t size);

const struct system_state *core_system_state(struct core *core);

/* Call when the guest may have loaded the IDT register or a debug register. */
void core_forget_system_state(struct core *core);

/* The frame at RSP and its address, supposing that a handler has just been entered. */
uint64_t core_frame_address(const struct core *core);
struct frame core_frame(struct core *core);

/* The address of a vector's gate, and of its handler. */
uint64_t core_gate(struct core *core, unsigned vector);
uint64_t core_handler(struct core *core, unsigned vector);
void core_list_handlers(struct core *core, uint64_t handlers[VECTOR_COUNT]);

uint64_t host_nanoseconds(void);

#endif
