#include "qemu/guest/linux_sites.h"

#include <inttypes.h>

/* Linux lies somewhere in here, with or without KASLR. */
#define LINUX_WINDOW       UINT64_C(0xFFFFFFFF80000000)
#define LINUX_WINDOW_BYTES (UINT64_C(1) << 30)

enum {
    /* Decoding that starts at any byte falls into step with the real instructions well within this distance. */
    RUN_UP_BYTES = 160,
    JUDGED_BYTES_BEFORE = 64,
    JUDGED_BYTES_AFTER = 32,
    PROOF_BYTES = 160,
    OPCODE_CALL = 0xE8,
    OPCODE_JMP = 0xE9,
    OPCODE_ESCAPE = 0x0F,
    OPCODE_IRET = 0xCF,
    PREFIX_REX_W = 0x48,
};

struct code {
    const uint8_t *bytes;
    uint64_t address, size;
};

static void decode_at(struct instruction *instruction, const struct code *code, uint64_t offset)
{
    instruction_decode(instruction, code->address + offset, code->bytes + offset, code->size - offset, true);
}

static bool is_answered(const struct instruction *instruction)
{
    return instruction->trap != TRAP_NONE && instruction->trap != TRAP_SYSTEM_STATE;
}

/* RDMSR, WRMSR, RDPMC, CPUID, SYSRET or IRETQ. */
static bool is_wanted_opcode(const uint8_t *bytes)
{
    if (bytes[0] == OPCODE_ESCAPE)
        return bytes[1] == 0x32 || bytes[1] == 0x30 || bytes[1] == 0x33 || bytes[1] == 0xA2 || bytes[1] == 0x07;
    return bytes[0] == PREFIX_REX_W && bytes[1] == OPCODE_IRET;
}

/* What tables of numbers decode to, and a kernel has no use for. */
static bool looks_like_data(const struct instruction *instruction)
{
    const uint8_t first = instruction->bytes[0];

    return instruction->length == 0 || (first == 0 && instruction->bytes[1] == 0) || (first & 0xF8) == 0xD8 ||
           (first & 0xFC) == 0x6C || (first & 0xFC) == 0xA0 || (first & 0xFC) == 0xE0 ||
           (first > 0x90 && first < 0x98) || first == 0xC8 || first == 0xCA || first == 0xD7 || first == 0xF1 ||
           first == 0x9E || first == 0x9F;
}

/* Finds the instruction that covers `offset`. False if the bytes around it are not code. */
static bool decode_around(struct instruction *covering, const struct code *code, uint64_t offset)
{
    struct instruction instruction;

    for (uint64_t at = offset > RUN_UP_BYTES ? offset - RUN_UP_BYTES : 0;
         at < offset + JUDGED_BYTES_AFTER && at<code->size; at += instruction.length> 0 ? instruction.length : 1) {
        decode_at(&instruction, code, at);
        if (at + JUDGED_BYTES_BEFORE >= offset && looks_like_data(&instruction))
            return false;
        if (at <= offset)
            *covering = instruction;
    }
    return true;
}

/*
 * A stand-in would damage data, or the code that Linux carries for others to run. Neither has long calls and jumps that
 * land inside the kernel.
 */
static bool is_surely_kernel_code(const struct code *code, uint64_t offset)
{
    struct instruction instruction;

    for (uint64_t at = offset > RUN_UP_BYTES ? offset - RUN_UP_BYTES : 0;
         at < offset + PROOF_BYTES && at<code->size; at += instruction.length> 0 ? instruction.length : 1) {
        decode_at(&instruction, code, at);

        const uint64_t target = instruction.operands[0].value - code->address;

        if ((instruction.bytes[0] == OPCODE_CALL || instruction.bytes[0] == OPCODE_JMP) && target < code->size &&
            (target > at ? target - at : at - target) > UINT16_MAX)
            return true;
    }
    return false;
}

/* Each breakpoint slows QEMU down, and in 50 MB of code and data most byte patterns are no instructions. */
static void scan_linux(struct kernel_sites *sites, const struct code *code, struct core *core, bool use_stand_ins)
{
    for (uint64_t offset = 0; offset + 1 < code->size; offset++) {
        struct instruction instruction = {0};

        if (!is_wanted_opcode(code->bytes + offset) || !decode_around(&instruction, code, offset))
            continue;
        if (may_leave_ring_0(&instruction))
            addresses_append(&sites->exits, instruction.address);
        if (!is_answered(&instruction) || next_address(&instruction) != code->address + offset + 2)
            continue;
        if (!use_stand_ins || !is_surely_kernel_code(code, offset) ||
            !stand_ins_add(&sites->stand_ins, core, code->address + offset))
            addresses_append(&sites->traps, instruction.address);
    }
}

static const uint8_t *page_at(struct core *core, uint64_t address)
{
    return memory_at(&core->guest->memory, &core->registers, address, ACCESS_PEEK);
}

/* Linux unpacks itself at low addresses. Its first access to its final ones comes before it asks what CPU it has. */
static void find_in_linux(struct kernel_sites *sites, struct core *core, bool use_stand_ins)
{
    struct gdb *gdb = &core->guest->gdb;

    gdb_tell(gdb, "Z4,%" PRIx64 ",%" PRIx64, LINUX_WINDOW, LINUX_WINDOW_BYTES);
    core_resume_all(core);
    gdb_tell(gdb, "z4,%" PRIx64 ",%" PRIx64, LINUX_WINDOW, LINUX_WINDOW_BYTES);
    core_read_registers(core);

    struct code code = {.address = core->registers.rip - core->registers.rip % PAGE_BYTES};

    code.bytes = page_at(core, code.address);
    if (!code.bytes || code.address < LINUX_WINDOW)
        gdb_fail(gdb, "the kernel does not run where Linux does");
    for (; code.address > LINUX_WINDOW && page_at(core, code.address - PAGE_BYTES) == code.bytes - PAGE_BYTES;
         code.address -= PAGE_BYTES)
        code.bytes -= PAGE_BYTES;
    while (page_at(core, code.address + code.size) == code.bytes + code.size)
        code.size += PAGE_BYTES;
    scan_linux(sites, &code, core, use_stand_ins);
}

/* Such a guest is small and may mix code with data, so whatever decodes as a trapped instruction counts. */
static void scan_segment(struct kernel_sites *sites, const struct memory *memory, const struct code_segment *segment)
{
    const struct code code = {memory_at_physical(memory, segment->physical), segment->virtual, segment->size};
    struct instruction instruction;

    for (uint64_t offset = 0; code.bytes && offset < code.size; offset++) {
        decode_at(&instruction, &code, offset);
        if (!is_answered(&instruction))
            continue;
        addresses_append(&sites->traps, segment->virtual + offset);
        addresses_append(&sites->traps, segment->physical + offset);
    }
}

static void find_in_multiboot(struct kernel_sites *sites, const struct kernel_image *image, struct core *core)
{
    core_run_to(core, image->entry);
    for (size_t index = 0; index < image->code_count; index++)
        scan_segment(sites, &core->guest->memory, &image->code[index]);
}

void kernel_sites_find(struct kernel_sites *sites, const struct kernel_image *image, struct core *core,
                       bool use_stand_ins)
{
    if (image->kind == IMAGE_LINUX)
        find_in_linux(sites, core, use_stand_ins);
    else
        find_in_multiboot(sites, image, core);
}

void kernel_sites_want(const struct kernel_sites *sites, struct breakpoints *breakpoints, bool with_exits)
{
    const struct stand_ins *stand_ins = &sites->stand_ins;

    breakpoints->wanted.count = 0;
    for (size_t kind = 0; stand_ins->usable && kind < STAND_IN_KINDS; kind++)
        addresses_append(&breakpoints->wanted, stand_ins->handlers[kind]);
    for (size_t index = 0; !stand_ins->usable && index < stand_ins->count; index++)
        addresses_append(&breakpoints->wanted, stand_ins->sites[index].address);
    if (with_exits)
        breakpoints_want_exactly(breakpoints, &sites->exits);
    breakpoints_want_exactly(breakpoints, &sites->traps);
}

static void prune(struct addresses *list, struct core *core)
{
    const size_t count = list->count;

    list->count = 0;
    for (size_t index = 0; index < count; index++) {
        const struct mapping *page = memory_translate(&core->guest->memory, &core->registers, list->address[index]);

        if (page && page->executable)
            list->address[list->count++] = list->address[index];
    }
}

void kernel_sites_prune(struct kernel_sites *sites, struct core *core)
{
    prune(&sites->traps, core);
    prune(&sites->exits, core);
}
