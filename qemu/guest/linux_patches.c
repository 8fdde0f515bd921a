#include "qemu/guest/linux_patches.h"

enum {
    FIRST_VECTOR = 24,
    OPCODE_INT = 0xCD,
    OPCODE_ESCAPE = 0x0F,
    OPCODE_BYTES = 2,
};

/* After the escape byte, by kind. */
static const uint8_t opcodes[STAND_IN_KINDS] = {0x32, 0x30, 0x33, 0xA2};

static bool holds_original(const struct stand_in *site)
{
    return site->place[0] == OPCODE_ESCAPE && site->place[1] == opcodes[site->kind];
}

static bool holds_stand_in(const struct stand_in *site)
{
    return site->place[0] == OPCODE_INT && site->place[1] == FIRST_VECTOR + site->kind;
}

bool stand_ins_add(struct stand_ins *stand_ins, struct core *core, uint64_t address)
{
    struct stand_in site = {.address = address,
                            .place = memory_at(&core->guest->memory, &core->registers, address, ACCESS_PEEK)};

    if (!site.place || address % PAGE_BYTES > PAGE_BYTES - OPCODE_BYTES || stand_ins->count == MOST_STAND_INS)
        return false;
    for (; site.kind < STAND_IN_KINDS; site.kind++)
        if (holds_original(&site)) {
            stand_ins->sites[stand_ins->count++] = site;
            return true;
        }
    return false;
}

void stand_ins_find_handlers(struct stand_ins *stand_ins, struct core *core)
{
    uint64_t handlers[STAND_IN_KINDS];

    for (unsigned kind = 0; kind < STAND_IN_KINDS; kind++) {
        handlers[kind] = core_handler(core, FIRST_VECTOR + kind);
        if (handlers[kind] == 0)
            return;
    }
    memcpy(stand_ins->handlers, handlers, sizeof handlers);
    stand_ins->usable = true;
}

/*
 * QEMU translates code for single steps apart from code for free runs. The first kind only ever sees the original, and
 * the second the stand-in, so only what it translated before the first insertion is stale.
 */
void stand_ins_insert(struct stand_ins *stand_ins, struct memory *memory)
{
    const size_t count = stand_ins->count;

    if (!stand_ins->usable)
        return;
    stand_ins->count = 0;
    for (size_t index = 0; index < count; index++) {
        struct stand_in site = stand_ins->sites[index];
        const uint8_t stand_in[OPCODE_BYTES] = {OPCODE_INT, (uint8_t)(FIRST_VECTOR + site.kind)};

        if (!holds_original(&site) && !holds_stand_in(&site))
            continue;
        if (site.announced)
            memcpy(site.place, stand_in, OPCODE_BYTES);
        else
            memory_store(memory, site.place, stand_in, OPCODE_BYTES);
        site.announced = true;
        stand_ins->sites[stand_ins->count++] = site;
    }
}

/* It came from ring 0, so the segments are as they were; and a kernel keeps nothing below its stack pointer. */
static void undo_interrupt(struct core *core)
{
    const struct frame frame = core_frame(core);

    core->registers.rip = frame.rip - OPCODE_BYTES;
    core->registers.flags = frame.flags;
    core->registers.gpr[RSP] = frame.rsp;
    core->registers_changed = true;
}

void stand_ins_remove(struct stand_ins *stand_ins, struct core *core)
{
    if (!stand_ins->usable)
        return;
    for (size_t index = 0; index < stand_ins->count; index++) {
        const struct stand_in *site = &stand_ins->sites[index];

        if (holds_stand_in(site)) {
            site->place[0] = OPCODE_ESCAPE;
            site->place[1] = opcodes[site->kind];
        }
    }
    for (unsigned kind = 0; kind < STAND_IN_KINDS; kind++)
        if (core->registers.rip == stand_ins->handlers[kind])
            undo_interrupt(core);
}

bool stand_ins_adopt(struct stand_ins *stand_ins, struct core *core, const struct instruction *instruction)
{
    if (instruction->mnemonic != ZYDIS_MNEMONIC_INT || !stand_ins->usable || ring_of(&core->registers) != 0)
        return false;

    const uint64_t kind = instruction->operands[0].value - FIRST_VECTOR;
    const uint64_t address = next_address(instruction) - OPCODE_BYTES;

    if (kind >= STAND_IN_KINDS)
        return false;
    memory_poke(&core->guest->memory, &core->registers, address, (const uint8_t[]){OPCODE_ESCAPE, opcodes[kind]},
                OPCODE_BYTES);
    stand_ins_add(stand_ins, core, address);
    return true;
}
