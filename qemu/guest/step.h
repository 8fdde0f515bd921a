/* Moving a core on by one instruction, and telling its model what happened. */
#ifndef QEMU_GUEST_STEP_H
#define QEMU_GUEST_STEP_H

#include "qemu/guest/core.h"

/* Whether the next instruction is sure to run, with no interrupt or debug exception before or after it. */
bool step_no_event_is_due(struct core *core);

/* Whether we may execute the instruction at RIP ourselves, with no fault, trap or interrupt due. */
bool step_may_interpret(struct core *core, const struct instruction *instruction);

/* False, with nothing done, for an instruction that the interpreter leaves to QEMU. */
bool step_by_interpreter(struct core *core, const struct instruction *instruction);

/* Interprets up to `most` instructions that are already decoded, without telling the model. Returns how many. */
uint64_t step_unwatched(struct core *core, uint64_t most);

/* An interrupt, if allowed, or a fault may take the instruction's place. Returns whether the instruction retired. */
bool step_by_qemu(struct core *core, const struct instruction *instruction, enum step_mode mode);

/*
 * Call before carrying out an instruction that has been decoded. Sets its pages' accessed bits. False if the core may
 * not fetch all of it, and then the instruction has raised that fault.
 */
bool step_fetch(struct core *core, const struct instruction *instruction);

/* Retires an instruction that the caller has already carried out, or wants skipped. */
void step_past(struct core *core, const struct instruction *instruction);

/* These make the instruction, of two bytes or more, raise #GP(0); or #NM, for which CR0.TS must be set. */
void step_into_general_protection(struct core *core, const struct instruction *instruction);
void step_into_missing_device(struct core *core, const struct instruction *instruction);

/*
 * For an instruction of three bytes or more that the caller carries out, and that reads or writes at `address`. Sets
 * the page's accessed and dirty bits. False if the access faults, and then the instruction has raised that fault.
 */
bool step_reach_memory(struct core *core, const struct instruction *instruction, uint64_t address, enum access access);

/* Reports a step to the model, and raises the interrupts that follow from it. */
void step_report(struct core *core, const struct model_step *step);

/* For a core at a handler's first instruction. `at` is the instruction that the event struck, if known. */
enum model_kind step_kind_of_event(struct core *core);
void step_report_event(struct core *core, enum model_kind kind, const struct frame *frame,
                       const struct instruction *at);

/* Whether one of the guest's own debug registers has a breakpoint on the instruction at RIP. */
bool step_meets_debug_breakpoint(struct core *core);

#endif
