#include "qemu/guest/core.h"

#include "qemu/guest/guest.h"
#include "qemu/guest/monitor.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

/* The start of the debugger's block of registers. */
struct __attribute__((packed)) register_block {
    uint64_t gpr[GPR_COUNT], rip;
    uint32_t flags, cs, other_segments[5];
    uint64_t fs_base, gs_base, kernel_gs_base, cr0, cr2, cr3, cr4, cr8, efer;
};

enum { GATE_BYTES = 16, EFER_LONG_MODE_ACTIVE = 1 << 10 };

static const uint8_t block_order[GPR_COUNT] = {RAX, RBX, RCX, RDX, RSI, RDI, RBP, RSP, 8, 9, 10, 11, 12, 13, 14, 15};

static void select_core(struct core *core)
{
    if (core->guest->selected != core)
        gdb_tell("Hg%x", core->number + 1);
    core->guest->selected = core;
}

void core_read_registers(struct core *core)
{
    struct register_block block;

    select_core(core);
    memory_flush_tlb(&core->guest->memory);

    const char *text = gdb_ask("g");

    if (strlen(text) / 2 < sizeof block)
        end_run(STATUS_BROKEN, "QEMU's debugger does not show the registers of an x86-64 CPU");
    hex_decode(&block, text, sizeof block);
    core->registers = (struct registers){.rip = block.rip,
                                         .flags = block.flags,
                                         .fs_base = block.fs_base,
                                         .gs_base = block.gs_base,
                                         .cr0 = block.cr0,
                                         .cr3 = block.cr3,
                                         .cr4 = block.cr4,
                                         .cs = (uint16_t)block.cs,
                                         .outside_long_mode = !(block.efer & EFER_LONG_MODE_ACTIVE)};
    for (size_t index = 0; index < GPR_COUNT; index++)
        core->registers.gpr[block_order[index]] = block.gpr[index];
    core->registers_in_qemu = core->registers;
}

/* QEMU takes as many registers as it is given, so the segments and all after them stay untouched. */
static void write_registers(struct core *core)
{
    struct register_block block = {.rip = core->registers.rip, .flags = (uint32_t)core->registers.flags};

    if (memcmp(&core->registers, &core->registers_in_qemu, offsetof(struct registers, fs_base)) == 0)
        return;
    for (size_t index = 0; index < GPR_COUNT; index++)
        block.gpr[index] = core->registers.gpr[block_order[index]];
    select_core(core);
    gdb_tell("G%s", hex_encode(&block, offsetof(struct register_block, cs)));
}

uint64_t host_nanoseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/*
 * QEMU does not see what we store in the RAM that we share, which matters if it has kept its translated code.
 * Writing the same bytes again through the debugger makes it discard what has become stale.
 */
static void invalidate_translations(struct guest *guest)
{
    uint64_t physical;
    size_t size;

    while (memory_take_stored(&guest->memory, &physical, &size))
        if (guest->has_translations)
            gdb_write(physical, memory_at_physical(&guest->memory, physical), size);
}

static void resume(struct core *core, char action, bool alone)
{
    write_registers(core);
    invalidate_translations(core->guest);
    core->guest->run_count += action != 's' || core->guest->step_mode == STEP_WITH_INTERRUPTS;
    core->guest->resumed_at = host_nanoseconds();
    gdb_resume(action, alone ? core->number + 1 : 0);
}

/*
 * The model is told how long QEMU ran, even in a single step: on a busy host a few of those can outlast a pause. Only a
 * step or a breakpoint makes an older QEMU discard its translations.
 */
static const char *await_stop(struct core *core)
{
    struct guest *guest = core->guest;
    const char *stop = gdb_stop();

    guest->has_translations =
        guest->keeps_translations || strncmp(stop, "T05", 3) != 0 || strstr(stop, "watch") != NULL;
    if (core->model != NULL)
        model_pause(core->model, host_nanoseconds() - guest->resumed_at);
    return stop;
}

static const char *run_until_stop(struct core *core, char action, bool alone)
{
    resume(core, action, alone);
    return await_stop(core);
}

void core_start_run(struct core *core)
{
    resume(core, 'c', true);
}

void core_end_run(struct core *core)
{
    await_stop(core);
    core_read_registers(core);
}

unsigned core_resume_all(struct core *core)
{
    const char *stop = run_until_stop(core, 'c', false);

    core->guest->selected = NULL;
    return (unsigned)gdb_number(stop, "thread:", 16) - 1;
}

void core_step(struct core *core, enum step_mode mode)
{
    struct guest *guest = core->guest;

    if (guest->step_mode != mode)
        gdb_tell("Qqemu.sstep=%x", (unsigned)mode);
    guest->step_mode = mode;
    run_until_stop(core, 's', true);
    core_read_registers(core);
}

void core_run_to(struct core *core, uint64_t address)
{
    gdb_tell("Z1,%" PRIx64 ",1", address);
    run_until_stop(core, 'c', true);
    core_read_registers(core);
    gdb_tell("z1,%" PRIx64 ",1", address);
}

void core_step_other_bytes_with(struct core *core, const uint8_t *bytes, size_t size, enum step_mode mode)
{
    struct memory *memory = &core->guest->memory;
    const struct registers before = core->registers;
    uint8_t original[LONGEST_INSTRUCTION];

    size = memory_peek(memory, &before, before.rip, original, size);
    memory_poke(memory, &before, before.rip, bytes, size);
    core_step(core, mode);
    memory_poke(memory, &before, before.rip, original, size);
}

void core_step_other_bytes(struct core *core, const uint8_t *bytes, size_t size)
{
    core_step_other_bytes_with(core, bytes, size, STEP_WITHOUT_INTERRUPTS);
}

void core_inject(struct core *core, const uint8_t *bytes, size_t size, uint64_t rax, uint64_t rcx)
{
    const struct registers saved = core->registers;

    core->registers.gpr[RAX] = rax;
    core->registers.gpr[RCX] = rcx;
    core->registers.flags &= ~FLAG_TRAP;
    /* Now and then a step does nothing. */
    while (core->registers.rip == saved.rip && core->registers.gpr[RCX] == rcx)
        core_step_other_bytes(core, bytes, size);
    core->registers = saved;
}

static uint64_t selector_bit(uint16_t cs)
{
    return UINT64_C(1) << (cs / 8 % KNOWN_SELECTORS);
}

/* `text` is what `info registers` says of the core, in the code segment that its CS names. */
static void learn_system_state(struct core *core, const char *text)
{
    static const char *const labels[] = {"DR0=", "DR1=", "DR2=", "DR3="};
    struct system_state *system = &core->system;
    const uint64_t selector = selector_bit(core->registers.cs);
    char *after_base = NULL;

    system->idt = gdb_number(text, "IDT=", 16);
    strtoull(strstr(text, "IDT=") + strlen("IDT="), &after_base, 16);
    system->idt_limit = strtoull(after_base, NULL, 16);
    for (size_t index = 0; index < sizeof labels / sizeof labels[0]; index++)
        system->debug_address[index] = gdb_number(text, labels[index], 16);
    system->debug_control = gdb_number(text, "DR7=", 16);
    system->known_selectors |= selector;
    system->selectors_64_bit = (system->selectors_64_bit & ~selector) | (strstr(text, "CS64") != NULL ? selector : 0);
}

const struct system_state *core_system_state(struct core *core)
{
    if (!(core->system.known_selectors & selector_bit(core->registers.cs)))
        learn_system_state(core, gdb_info("registers", (int)core->number));
    return &core->system;
}

void core_glance(struct core *core, uint16_t known_cs)
{
    core->registers.cs = known_cs;
    if (known_cs != 0 && (core->system.known_selectors & selector_bit(known_cs)))
        return;

    const char *text = monitor_registers(core->number);

    core->registers.cs = (uint16_t)gdb_number(text, "CS =", 16);
    core->registers.gpr[RSP] = gdb_number(text, "SP=", 16);
    learn_system_state(core, text);
}

void core_forget_system_state(struct core *core)
{
    core->system.known_selectors = 0;
}

const struct instruction *core_instruction(struct core *core)
{
    struct memory *memory = &core->guest->memory;
    const uint64_t rip = core->registers.rip;
    const bool is_64_bit = (core_system_state(core)->selectors_64_bit & selector_bit(core->registers.cs)) != 0;
    const uint8_t *code = memory_at(memory, &core->registers, rip, ACCESS_PEEK);
    struct decoded *decoded = &core->guest->decoded;
    struct instruction *instruction = decoded_at(decoded, rip);

    if (code != NULL && is_64_bit && rip % PAGE_BYTES <= PAGE_BYTES - LONGEST_INSTRUCTION &&
        instruction_is_current(instruction, rip, code))
        return instruction;
    if (instruction->address != rip) {
        decoded->slot_of[rip % DECODED_SLOTS] = ++decoded->newest;
        instruction = decoded_at(decoded, rip);
    }
    core_decode(core, instruction, rip, core->registers.cs);
    return instruction;
}

void core_decode(struct core *core, struct instruction *instruction, uint64_t address, uint16_t cs)
{
    const struct system_state *system = core_system_state(core);
    uint8_t bytes[LONGEST_INSTRUCTION];
    const size_t size = memory_peek(&core->guest->memory, &core->registers, address, bytes, sizeof bytes);

    instruction_decode(instruction, address, bytes, size,
                       !(system->known_selectors & ~system->selectors_64_bit & selector_bit(cs)));
}

bool core_can_fetch(struct core *core, size_t size)
{
    struct memory *memory = &core->guest->memory;
    const struct registers *registers = &core->registers;

    return memory_at(memory, registers, registers->rip, ACCESS_FETCH) != NULL &&
           memory_at(memory, registers, registers->rip + size - 1, ACCESS_FETCH) != NULL;
}

/*
 * The CPU aligns the stack to 16 bytes and pushes a frame of five words, which so starts at an odd multiple of 8. If
 * RSP is an even one, an error code lies below the frame.
 */
uint64_t core_frame_address(const struct core *core)
{
    return core->registers.gpr[RSP] | 8;
}

struct frame core_frame(struct core *core)
{
    struct frame frame = {0};

    memory_peek(&core->guest->memory, &core->registers, core_frame_address(core), &frame, sizeof frame);
    return frame;
}

uint64_t core_gate(struct core *core, unsigned vector)
{
    return core_system_state(core)->idt + (uint64_t)vector * GATE_BYTES;
}

static uint64_t handler_in(const uint16_t gate[GATE_BYTES / 2])
{
    return gate[0] | (uint64_t)gate[3] << 16 | (uint64_t)gate[4] << 32 | (uint64_t)gate[5] << 48;
}

uint64_t core_handler(struct core *core, unsigned vector)
{
    uint16_t gate[GATE_BYTES / 2] = {0};

    memory_peek(&core->guest->memory, &core->registers, core_gate(core, vector), gate, sizeof gate);
    return handler_in(gate);
}

void core_list_handlers(struct core *core, uint64_t handlers[VECTOR_COUNT])
{
    uint16_t gates[VECTOR_COUNT][GATE_BYTES / 2] = {0};

    memory_peek(&core->guest->memory, &core->registers, core_gate(core, 0), gates,
                MIN(sizeof gates, core_system_state(core)->idt_limit + 1));
    for (size_t vector = 0; vector < VECTOR_COUNT; vector++)
        handlers[vector] = handler_in(gates[vector]);
}
