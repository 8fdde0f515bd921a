/*
 * Finding the sites of Linux: the places where it has an instruction that the model answers. A bzImage is compressed
 * and has no symbols, so the kernel is searched in memory, once it has unpacked itself. That is some 50 MB of code and
 * data, where most matches of an opcode's two bytes are no instruction. Each match is therefore decoded from well
 * before it, to see whether an instruction really ends there, and whether its neighbours look like code.
 */
#include "qemu/guest/linux.h"

#include "qemu/guest/emulate.h"

#include <inttypes.h>

/* Linux lies somewhere in here, with or without KASLR. */
#define LINUX_WINDOW       UINT64_C(0xFFFFFFFF80000000)
#define LINUX_WINDOW_BYTES (UINT64_C(1) << 30)

enum {
    /* Decoding that starts at any byte falls into step with the real instructions well within this distance. */
    SYNC_BYTES = 160,
    /* Around a site, no instruction may look like data. */
    CHECKED_BYTES_BEFORE = 64,
    CHECKED_BYTES_AFTER = 32,
    /* How far past a site to look for a long call or jump. */
    SEARCHED_BYTES_AFTER = 160,
    OPCODE_CALL = 0xE8,
    OPCODE_JMP = 0xE9,
    OPCODE_ESCAPE = 0x0F,
};

struct code {
    const uint8_t *bytes;
    uint64_t address, size;
};

struct addresses linux_unpatched_sites;

/* Returns how far on the next instruction is. Bytes that are none are passed one at a time. */
static uint64_t decode_at(struct instruction *instruction, const struct code *code, uint64_t offset)
{
    instruction_decode(instruction, code->address + offset, code->bytes + offset, code->size - offset, true);
    return instruction->length > 0 ? instruction->length : 1;
}

/* Where to start decoding, to be in step at `offset`. */
static uint64_t sync_start(uint64_t offset)
{
    return offset > SYNC_BYTES ? offset - SYNC_BYTES : 0;
}

/* RDMSR, WRMSR, RDPMC or CPUID. */
static bool is_wanted_opcode(const uint8_t *bytes)
{
    return bytes[0] == OPCODE_ESCAPE && (bytes[1] == 0x32 || bytes[1] == 0x30 || bytes[1] == 0x33 || bytes[1] == 0xA2);
}

/*
 * What tables of numbers decode to, and a kernel has no use for: zeros, x87, string I/O, MOV with an absolute address,
 * LOOP, XCHG with RAX, ENTER, far RET with a count, XLAT, INT1, SAHF and LAHF.
 */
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

    for (uint64_t at = sync_start(offset), stride; at < offset + CHECKED_BYTES_AFTER && at < code->size; at += stride) {
        stride = decode_at(&instruction, code, at);
        if (at + CHECKED_BYTES_BEFORE >= offset && looks_like_data(&instruction))
            return false;
        if (at <= offset)
            *covering = instruction;
    }
    return true;
}

/*
 * A needless breakpoint is harmless, but a patch would damage data, or the code that Linux carries for others to run.
 * So a patch needs more evidence: a call or jump nearby that goes far, and lands inside the kernel. Neither of those
 * has one.
 */
static bool is_surely_kernel_code(const struct code *code, uint64_t offset)
{
    struct instruction instruction;

    for (uint64_t at = sync_start(offset), stride; at < offset + SEARCHED_BYTES_AFTER && at < code->size;
         at += stride) {
        stride = decode_at(&instruction, code, at);

        const uint64_t target = instruction.operands[0].value - code->address;

        if ((instruction.bytes[0] == OPCODE_CALL || instruction.bytes[0] == OPCODE_JMP) && target < code->size &&
            (target > at ? target - at : at - target) > UINT16_MAX)
            return true;
    }
    return false;
}

static void scan(const struct code *code, struct core *core)
{
    for (uint64_t offset = 0; offset + 1 < code->size; offset++) {
        struct instruction instruction = {0};

        if (!is_wanted_opcode(code->bytes + offset) || !decode_around(&instruction, code, offset))
            continue;
        if (!needs_model(&instruction) || next_address(&instruction) != code->address + offset + 2)
            continue;
        if (core->guest->step_all || !is_surely_kernel_code(code, offset) || !patches_add(core, code->address + offset))
            addresses_append(&linux_unpatched_sites, instruction.address);
    }
}

static const uint8_t *page_at(struct core *core, uint64_t address)
{
    return memory_at(&core->guest->memory, &core->registers, address, ACCESS_PEEK);
}

/*
 * Linux unpacks itself at low addresses, and first touches its final ones before it asks what CPU it has. A watchpoint
 * stops it there. The kernel is then the stretch of pages around RIP that is contiguous in physical memory too.
 */
void linux_sites_find(struct core *core)
{
    gdb_tell("Z4,%" PRIx64 ",%" PRIx64, LINUX_WINDOW, LINUX_WINDOW_BYTES);
    core_resume_all(core);
    gdb_tell("z4,%" PRIx64 ",%" PRIx64, LINUX_WINDOW, LINUX_WINDOW_BYTES);
    core_read_registers(core);

    struct code code = {.address = core->registers.rip - core->registers.rip % PAGE_BYTES};

    code.bytes = page_at(core, code.address);
    if (code.bytes == NULL || code.address < LINUX_WINDOW)
        end_run(STATUS_BROKEN, "the kernel does not run where Linux does");
    for (; code.address > LINUX_WINDOW && page_at(core, code.address - PAGE_BYTES) == code.bytes - PAGE_BYTES;
         code.address -= PAGE_BYTES)
        code.bytes -= PAGE_BYTES;
    while (page_at(core, code.address + code.size) == code.bytes + code.size)
        code.size += PAGE_BYTES;
    scan(&code, core);
}
