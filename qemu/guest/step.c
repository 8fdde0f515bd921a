#include "qemu/guest/step.h"

#include "qemu/guest/guest.h"
#include "qemu/guest/progress.h"

#include <string.h>

enum {
    DR7_ENABLES = 0xFF,
    GATE_ACCESS_BYTE = 5,
    GATE_RING_3 = 0x60,
    PREFIX_DS = 0x3E,      /* changes nothing of an instruction without operands */
    OPCODE_PUSH_ES = 0x06, /* undefined in 64-bit mode */
    OPCODE_NOP = 0x90,
    LAST_FAULT = 21,
};

static void note_nesting(struct core *core, const struct model_step *step)
{
    struct nesting *nesting = &core->nesting;
    uint64_t handlers[VECTOR_COUNT];

    if (step->kind == MODEL_IRET) {
        nesting->frame = 0;
        if (step->to == nesting->interrupted_handler)
            nesting->interrupted_handler = 0;
        return;
    }
    nesting->frame = core_frame_address(core);
    if (step->kind != MODEL_INTERRUPT)
        return;
    core_list_handlers(core, handlers);
    if (is_among_handlers(handlers, step->from))
        nesting->interrupted_handler = step->from;
}

void step_report(struct core *core, const struct model_step *step)
{
    const bool delivers_pmi = apic_note_step(&core->apic, step);

    pmi_meter_note_step(&core->meter, step, delivers_pmi);
    /* Which near branches are seen while the model is not watching is chance, so they must not teach its predictor. */
    if (step->kind >= MODEL_FAR || model_is_watching(core->model))
        model_retire(core->model, step);
    progress_note_instructions(1);
    if (step->kind >= MODEL_IRET)
        note_nesting(core, step);
    if (delivers_pmi)
        raw_stack_note_pmi(&core->raw_stack, core->model);
    for (enum model_signal signal; (signal = model_take_signal(core->model)) != MODEL_NO_SIGNAL;)
        apic_raise(core, signal);
}

/* While the model is not watching, only the trapped instructions are sure to be seen, so no others are reported. */
static void report_exit(struct core *core, const struct instruction *instruction)
{
    const ZydisMnemonic mnemonic = instruction->mnemonic;

    if (instruction->trap == TRAP_NONE && !model_is_watching(core->model))
        return;
    if (mnemonic == ZYDIS_MNEMONIC_CPUID)
        model_exit(core->model, MODEL_EXIT_CPUID);
    else if (instruction->uses_port)
        model_exit(core->model, MODEL_EXIT_IO);
    else if (mnemonic == ZYDIS_MNEMONIC_HLT)
        model_exit(core->model, MODEL_EXIT_HLT);
}

static void report_instruction(struct core *core, const struct instruction *instruction, enum model_kind kind,
                               uint8_t from_ring, uint64_t to, uint8_t to_ring)
{
    report_exit(core, instruction);
    step_report(core, &(struct model_step){.kind = kind,
                                           .from = instruction->address,
                                           .to = to,
                                           .length = instruction->length,
                                           .from_ring = from_ring,
                                           .to_ring = to_ring,
                                           .in_transaction = transaction_is_open(&core->transaction),
                                           .has_immediate = instruction_has_pop_count(instruction),
                                           .fused_length = core->compare_length});
    core->compare_length = instruction_compares(instruction) ? instruction->length : 0;
    core->has_halted = instruction->mnemonic == ZYDIS_MNEMONIC_HLT;
}

static bool page_forbids_fetch(struct core *core, uint64_t address, uint8_t ring)
{
    const struct mapping *page = memory_translate(&core->guest->memory, &core->registers, address);

    return page == NULL || !page->executable || (ring == 3 && !page->user);
}

void step_report_event(struct core *core, enum model_kind kind, const struct frame *frame, const struct instruction *at)
{
    struct model_step step = {.kind = kind,
                              .from = frame->rip,
                              .to = core->registers.rip,
                              .from_ring = frame->cs & 3,
                              .to_ring = ring_of(&core->registers),
                              .after_halt = core->has_halted,
                              .is_nmi =
                                  kind == MODEL_INTERRUPT && core->registers.rip == core_handler(core, VECTOR_NMI)};

    if (at != NULL) {
        step.length = at->length;
        step.at_branch = at->kind != MODEL_PLAIN && at->kind < MODEL_INT;
        step.at_string = at->repeats;
        step.unfetchable = page_forbids_fetch(core, at->address, step.from_ring) ||
                           (at->length > 0 && page_forbids_fetch(core, next_address(at) - 1, step.from_ring));
    }
    core->compare_length = 0;
    core->has_halted = false;
    step_report(core, &step);
}

/* The flags say whether a branch is taken. RIP cannot, since with a displacement of 0 it is the same either way. */
static enum model_kind retiring_kind(const struct instruction *instruction, const struct registers *before)
{
    if (instruction->mnemonic == ZYDIS_MNEMONIC_INTO && !(before->flags & FLAG_OVERFLOW))
        return MODEL_PLAIN;
    return instruction->kind == MODEL_COND && !branch_is_taken(instruction, before) ? MODEL_NOT_TAKEN
                                                                                    : instruction->kind;
}

bool step_no_event_is_due(struct core *core)
{
    return core->interrupts.steps_for_qemu == 0 && !(core->registers.flags & FLAG_TRAP) &&
           !(core_system_state(core)->debug_control & DR7_ENABLES);
}

bool step_may_interpret(struct core *core, const struct instruction *instruction)
{
    return instruction->is_simple && step_no_event_is_due(core) && core_can_fetch(core, instruction->length);
}

uint64_t step_unwatched(struct core *core, uint64_t most)
{
    struct guest *guest = core->guest;
    struct registers *registers = &core->registers;
    const uint8_t *code = NULL;
    uint64_t page = 0;
    uint64_t done = 0;

    if (!step_no_event_is_due(core))
        return 0;
    for (const struct instruction *instruction = core_instruction(core); done < most; done++, instruction++) {
        const uint64_t offset = registers->rip % PAGE_BYTES;

        if (instruction->address != registers->rip)
            instruction = decoded_at(&guest->decoded, registers->rip);
        if (code == NULL || registers->rip - offset != page) {
            page = registers->rip - offset;
            code = memory_at(&guest->memory, registers, page, ACCESS_FETCH);
        }
        if (code == NULL || offset > PAGE_BYTES - LONGEST_INSTRUCTION ||
            !instruction_is_current(instruction, registers->rip, code + offset) ||
            !interpret(instruction, registers, &guest->memory, NULL))
            break;
    }
    return done;
}

bool step_by_interpreter(struct core *core, const struct instruction *instruction)
{
    const enum model_kind kind = retiring_kind(instruction, &core->registers);
    const uint8_t ring = ring_of(&core->registers);
    struct journal *journal = transaction_is_open(&core->transaction) ? &core->transaction.journal : NULL;

    if (!interpret(instruction, &core->registers, &core->guest->memory, journal))
        return false;
    if ((model_is_watching(core->model) || core->meter.in_handler) &&
        (!instruction->repeats || core->registers.rip != instruction->address))
        report_instruction(core, instruction, kind, ring, core->registers.rip, ring);
    return true;
}

static bool same_state(const struct registers *before, const struct registers *after)
{
    return before->rip == after->rip && memcmp(before->gpr, after->gpr, sizeof before->gpr) == 0;
}

/* Whether an interrupt or an exception was delivered in place of the instruction. */
static bool was_preempted(const struct core *core, const struct instruction *instruction,
                          const struct registers *before, const struct frame *frame)
{
    const uint64_t rip = core->registers.rip;

    if (frame->rip != before->rip || (uint16_t)frame->cs != before->cs || frame->rsp != before->gpr[RSP])
        return false;
    /* The frame may be an old one, which a handler's own first instructions have left on top. */
    return core->registers.gpr[RSP] != before->gpr[RSP] || (rip != next_address(instruction) && rip != before->rip);
}

enum model_kind step_kind_of_event(struct core *core)
{
    if (core->registers.rip == core_handler(core, VECTOR_DEBUG))
        return MODEL_DEBUG;
    for (unsigned vector = 0; vector <= LAST_FAULT; vector++)
        if (vector != VECTOR_NMI && core->registers.rip == core_handler(core, vector))
            return MODEL_FAULT;
    return MODEL_INTERRUPT;
}

/* A debug trap, or the interrupt that ends a HLT, shares a step with the instruction before it. */
static bool was_followed_by_event(struct core *core, const struct instruction *instruction, enum model_kind kind,
                                  const struct registers *before)
{
    const uint64_t rip = core->registers.rip;

    if (kind == MODEL_PLAIN)
        return rip != next_address(instruction) && rip != before->rip;
    if (kind >= MODEL_INT)
        return false;
    return ((before->flags & FLAG_TRAP) || (core->system.debug_control & DR7_ENABLES)) &&
           rip == core_handler(core, VECTOR_DEBUG);
}

/*
 * QEMU does not say what it did in a step, so this works it out from the registers and the stack, and reports it.
 * Either nothing happened; or an event took the instruction's place, and pushed a frame that points at it; or the
 * instruction retired, perhaps with an event after it. Returns whether it retired.
 */
static bool report_qemu_step(struct core *core, const struct instruction *instruction, const struct registers *before)
{
    const struct registers *after = &core->registers;
    const struct frame frame = core_frame(core);
    const enum model_kind kind = retiring_kind(instruction, before);

    /* Now and then a step does nothing. A jump that would look the same goes to step_endless_jump(). */
    if (same_state(before, after))
        return false;
    if (was_preempted(core, instruction, before, &frame)) {
        interrupts_note_delivery(&core->interrupts);
        /* A trap gate leaves interrupts on. */
        if (after->flags & FLAG_INTERRUPT)
            interrupts_expect(&core->interrupts, INTERRUPT_RAISED);
        step_report_event(core, step_kind_of_event(core), &frame, instruction);
        return false;
    }
    interrupts_note_step(core, instruction, before);
    if (was_followed_by_event(core, instruction, kind, before)) {
        report_instruction(core, instruction, kind, ring_of(before), frame.rip, frame.cs & 3);
        step_report_event(core, step_kind_of_event(core), &frame, NULL);
    } else if (!instruction->repeats || after->rip != before->rip) {
        report_instruction(core, instruction, kind, ring_of(before), after->rip, ring_of(after));
    }
    return true;
}

bool step_meets_debug_breakpoint(struct core *core)
{
    const struct system_state *system = core_system_state(core);

    if (!(system->debug_control & DR7_ENABLES) || (core->registers.flags & FLAG_RESUME))
        return false;
    for (unsigned index = 0; index < 4; index++)
        if ((system->debug_control >> (2 * index) & 3) && !(system->debug_control >> (16 + 4 * index) & 3) &&
            system->debug_address[index] == core->registers.rip)
            return true;
    return false;
}

/*
 * Has QEMU run `bytes` in the instruction's place, with that value in RAX, to see whether they fault. If not, the
 * registers are put back. If so, the fault is the instruction's. They run without the trap flag, which a fault's frame
 * then gets back.
 */
static bool rehearse(struct core *core, const struct instruction *instruction, const uint8_t *bytes, size_t size,
                     uint64_t rax)
{
    const struct registers before = core->registers;

    core->registers.gpr[RAX] = rax;
    core->registers.flags &= ~FLAG_TRAP;
    while (core->registers.rip == before.rip)
        core_step_other_bytes(core, bytes, size);
    if (core->registers.rip == before.rip + size) {
        core->registers = before;
        return true;
    }

    struct frame frame = core_frame(core);

    frame.flags |= before.flags & FLAG_TRAP;
    memory_poke(&core->guest->memory, &core->registers, core_frame_address(core), &frame, sizeof frame);
    core->registers.gpr[RAX] = before.gpr[RAX];
    report_qemu_step(core, instruction, &before);
    return false;
}

static void make_nop(uint8_t bytes[LONGEST_INSTRUCTION], size_t length)
{
    memset(bytes, PREFIX_DS, LONGEST_INSTRUCTION);
    bytes[length - 1] = OPCODE_NOP;
}

/* QEMU is given a NOP of the same length. */
bool step_fetch(struct core *core, const struct instruction *instruction)
{
    uint8_t nop[LONGEST_INSTRUCTION];

    if (core_can_fetch(core, instruction->length))
        return true;
    make_nop(nop, instruction->length);
    return rehearse(core, instruction, nop, instruction->length, 0);
}

/*
 * TCG raises #UD for INT1 (F1), so it executes INT 1 (CD 01) instead, a byte earlier if it would reach into the next
 * page. That checks the gate's privilege level, which is therefore opened for the step. The pushed address is put
 * right.
 */
static void execute_int1(struct core *core, const struct instruction *instruction)
{
    static const uint8_t int_01[] = {0xCD, 0x01};
    struct memory *memory = &core->guest->memory;
    const uint64_t start = instruction->address - (instruction->address % PAGE_BYTES == PAGE_BYTES - 1);
    uint8_t *access =
        memory_at(memory, &core->registers, core_gate(core, VECTOR_DEBUG) + GATE_ACCESS_BYTE, ACCESS_PEEK);

    if (access == NULL) {
        core_step(core, STEP_WITHOUT_INTERRUPTS);
        return;
    }

    const uint8_t old_access = *access;

    *access |= GATE_RING_3;
    core->registers.rip = start;
    while (core->registers.rip == start)
        core_step_other_bytes(core, int_01, sizeof int_01);
    *access = old_access;

    /* The delivery itself may have faulted. */
    const uint64_t pushed = core_frame(core).rip == start ? instruction->address : next_address(instruction);

    memory_poke(memory, &core->registers, core_frame_address(core), &pushed, sizeof pushed);
}

/*
 * QEMU 7.2 ignores most misuses of LOCK, and 10.0 runs INTO in 64-bit mode. It is given another undefined instruction
 * of the same length, so that a fault in the fetch comes first. Only that INTO is too short for a UD2.
 */
static void execute_undefined(struct core *core, size_t length, enum step_mode mode)
{
    static const uint8_t ud2[] = {0x0F, 0x0B};
    uint8_t bytes[LONGEST_INSTRUCTION];

    memset(bytes, PREFIX_DS, sizeof bytes);
    if (length < sizeof ud2)
        bytes[0] = OPCODE_PUSH_ES;
    else
        memcpy(bytes + length - sizeof ud2, ud2, sizeof ud2);
    core_step_other_bytes_with(core, bytes, length, mode);
}

/* A step over a PAUSE would take the next instruction with it. */
static void execute_pause(struct core *core, size_t length, enum step_mode mode)
{
    uint8_t nop[LONGEST_INSTRUCTION];

    make_nop(nop, length);
    core_step_other_bytes_with(core, nop, length, mode);
}

/* Whether it would retire and leave every register as it is. A LOOP counts, and the trap flag leads to a handler. */
static bool is_endless_jump(struct core *core, const struct instruction *instruction)
{
    const struct registers *registers = &core->registers;
    const struct operand *operand = &instruction->operands[0];
    const enum model_kind kind = retiring_kind(instruction, registers);
    const ZydisMnemonic mnemonic = instruction->mnemonic;
    uint64_t target = operand->value;

    if ((kind != MODEL_COND && kind != MODEL_REL_JMP && kind != MODEL_IND_JMP) || (registers->flags & FLAG_TRAP) ||
        mnemonic == ZYDIS_MNEMONIC_LOOP || mnemonic == ZYDIS_MNEMONIC_LOOPE || mnemonic == ZYDIS_MNEMONIC_LOOPNE)
        return false;
    if (operand->kind == OPERAND_REGISTER)
        target = registers->gpr[operand->base];
    if (operand->kind == OPERAND_MEMORY)
        memory_peek(&core->guest->memory, registers, operand_address(instruction, operand, registers), &target,
                    sizeof target);
    return target == instruction->address;
}

/* Its step could not be told from one that did nothing, so QEMU is given a NOP of the same length. */
static bool step_endless_jump(struct core *core, const struct instruction *instruction, enum step_mode mode)
{
    const struct registers before = core->registers;
    const struct operand *operand = &instruction->operands[0];
    uint8_t nop[LONGEST_INSTRUCTION];

    if (operand->kind == OPERAND_MEMORY &&
        !step_reach_memory(core, instruction, operand_address(instruction, operand, &before), ACCESS_READ))
        return false;
    make_nop(nop, instruction->length);
    core_step_other_bytes_with(core, nop, instruction->length, mode);
    if (core->registers.rip != next_address(instruction) || core->registers.gpr[RSP] != before.gpr[RSP])
        return report_qemu_step(core, instruction, &before);
    core->registers.rip = before.rip;
    interrupts_note_step(core, instruction, &before);
    report_instruction(core, instruction, instruction->kind, ring_of(&before), before.rip, ring_of(&before));
    return true;
}

bool step_by_qemu(struct core *core, const struct instruction *instruction, enum step_mode mode)
{
    const struct registers before = core->registers;

    /* A NOP ends the shadow first. */
    if (core->interrupts.after_sti && instruction_may_keep_shadow(instruction) &&
        !rehearse(core, instruction, (const uint8_t[]){OPCODE_NOP}, 1, 0))
        return false;
    if (core->interrupts.blocked_steps > 0 && !instruction_sleeps(instruction))
        mode = STEP_WITHOUT_INTERRUPTS;
    /* A step ignores the guest's own instruction breakpoints. */
    if (step_meets_debug_breakpoint(core))
        core_run_to(core, core_handler(core, VECTOR_DEBUG));
    else if (instruction->undefined_length > 0)
        execute_undefined(core, instruction->undefined_length, mode);
    else if (instruction->mnemonic == ZYDIS_MNEMONIC_PAUSE)
        execute_pause(core, instruction->length, mode);
    else if (is_endless_jump(core, instruction))
        return step_endless_jump(core, instruction, mode);
    else if (instruction->kind != MODEL_INT1)
        core_step(core, mode);
    else if (step_fetch(core, instruction))
        execute_int1(core, instruction);
    else
        return false;
    return report_qemu_step(core, instruction, &before);
}

void step_past(struct core *core, const struct instruction *instruction)
{
    const struct registers before = core->registers;

    /* A single-step trap must follow, which only QEMU can deliver; so it steps over a jump of the same length. */
    if (before.flags & FLAG_TRAP) {
        const uint8_t jump_over[] = {0xEB, (uint8_t)(instruction->length - 2)};

        core_step_other_bytes(core, jump_over, sizeof jump_over);
        report_qemu_step(core, instruction, &before);
        return;
    }
    core->registers.rip = next_address(instruction);
    core->registers.flags &= ~FLAG_RESUME;
    report_instruction(core, instruction, MODEL_PLAIN, ring_of(&before), core->registers.rip, ring_of(&before));
}

/* QEMU is given a load from an address that is not canonical. */
void step_into_general_protection(struct core *core, const struct instruction *instruction)
{
    static const uint8_t load_through_rax[] = {0x8A, 0x00};
    const struct registers before = core->registers;

    core->registers.gpr[RAX] = UINT64_C(1) << 63;
    core_step_other_bytes(core, load_through_rax, sizeof load_through_rax);
    core->registers.gpr[RAX] = before.gpr[RAX];
    report_qemu_step(core, instruction, &before);
}

void step_into_missing_device(struct core *core, const struct instruction *instruction)
{
    static const uint8_t fnop[] = {0xD9, 0xD0};
    const struct registers before = core->registers;

    core_step_other_bytes(core, fnop, sizeof fnop);
    report_qemu_step(core, instruction, &before);
}

/* QEMU is given a CMP or an OR with zero. */
bool step_reach_memory(struct core *core, const struct instruction *instruction, uint64_t address, enum access access)
{
    const uint8_t touch_at_rax[] = {0x80, access == ACCESS_WRITE ? 0x08 : 0x38, 0x00};

    return memory_at(&core->guest->memory, &core->registers, address, access) != NULL ||
           rehearse(core, instruction, touch_at_rax, sizeof touch_at_rax, address);
}
