/* What Zydis makes of an instruction, cut down to what tracing and interpreting need. */
#ifndef QEMU_X86_INSTRUCTION_H
#define QEMU_X86_INSTRUCTION_H

#include "qemu/x86/registers.h"
#include "qemu/model/model.h"

#include <Zydis/Mnemonic.h>
#include <string.h>

enum {
    LONGEST_INSTRUCTION = 15,
    MOST_OPERANDS = 3,
    NO_REGISTER = 0xFF,
    READ_POST_PORT = 0x80E4, /* the two bytes of IN AL, 0x80 */
};

/* Instructions that must not run unseen. */
enum trap {
    TRAP_NONE,
    TRAP_CPUID,
    TRAP_REGISTER,     /* RDMSR, WRMSR or RDPMC */
    TRAP_SYSTEM_STATE, /* loads CR3, the IDT register or a debug register */
    TRAP_RTM,
    TRAP_XSAVES,    /* or XRSTORS */
    TRAP_POST_PORT, /* IN AL, 0x80, the usual way to cause an exit that does nothing */
};

enum operand_kind {
    OPERAND_OTHER, /* absent, or beyond the general registers and plain memory */
    OPERAND_REGISTER,
    OPERAND_HIGH_BYTE,
    OPERAND_MEMORY,
    OPERAND_IMMEDIATE,
};

struct operand {
    enum operand_kind kind;
    bool in_fs, in_gs; /* other segments have no base */
    uint8_t size;      /* in bytes */
    uint8_t base;      /* also a register operand's number */
    uint8_t index, scale;
    uint64_t value; /* an immediate or a displacement; relative ones are resolved */
};

struct instruction {
    uint64_t address;
    uint8_t bytes[LONGEST_INSTRUCTION];
    uint8_t length;           /* 0 if the bytes are no instruction */
    uint8_t undefined_length; /* then their length, if QEMU might run them: a misplaced LOCK, or a 64-bit INTO */
    ZydisMnemonic mnemonic;
    enum model_kind kind; /* of a conditional branch or an INTO, if it is taken */
    enum trap trap;
    uint8_t opcode;
    uint8_t operand_size, address_size; /* in bytes */
    bool repeats;
    bool uses_port;
    bool is_privileged;
    bool writes_memory; /* through its first operand */
    bool is_simple;     /* 64-bit code, and no operand is OPERAND_OTHER */
    uint8_t operand_count;
    struct operand operands[MOST_OPERANDS];
};

void instruction_decode(struct instruction *instruction, uint64_t address, const uint8_t *bytes, size_t size,
                        bool is_64_bit);

/* `code` is the low four bits of the opcode of a Jcc, SETcc or CMOVcc. */
bool condition_holds(unsigned code, uint64_t flags);

/* Whether a Jcc, JRCXZ or LOOP will be taken from this state. */
bool branch_is_taken(const struct instruction *instruction, const struct registers *registers);

static inline uint64_t size_mask(unsigned bytes)
{
    return bytes >= 8 ? UINT64_MAX : (UINT64_C(1) << (8 * bytes)) - 1;
}

static inline uint64_t next_address(const struct instruction *instruction)
{
    return instruction->address + instruction->length;
}

/* Whether a decoded instruction still stands for `code`, of which LONGEST_INSTRUCTION bytes can be read. */
static inline bool instruction_is_current(const struct instruction *instruction, uint64_t address, const uint8_t *code)
{
    uint64_t now, then;

    if (instruction->address != address || !instruction->is_simple)
        return false;
    if (instruction->length > sizeof now)
        return memcmp(code, instruction->bytes, instruction->length) == 0;
    memcpy(&now, code, sizeof now);
    memcpy(&then, instruction->bytes, sizeof then);
    return ((now ^ then) & size_mask(instruction->length)) == 0;
}

static inline bool instruction_sleeps(const struct instruction *instruction)
{
    return instruction->mnemonic == ZYDIS_MNEMONIC_HLT || instruction->mnemonic == ZYDIS_MNEMONIC_MWAIT;
}

/* TCG forgets to end STI's shadow on one of the two ways out of these. */
static inline bool instruction_may_keep_shadow(const struct instruction *instruction)
{
    return instruction->repeats || instruction->kind == MODEL_COND;
}

static inline bool instruction_compares(const struct instruction *instruction)
{
    return instruction->mnemonic == ZYDIS_MNEMONIC_CMP || instruction->mnemonic == ZYDIS_MNEMONIC_TEST;
}

static inline bool instruction_has_pop_count(const struct instruction *instruction)
{
    return instruction->kind == MODEL_RET && instruction->operand_count > 0;
}

/* For any operand in memory, also one too wide for OPERAND_MEMORY. The first is without the segment's base. */
static inline uint64_t operand_offset(const struct instruction *instruction, const struct operand *operand,
                                      const struct registers *registers)
{
    uint64_t offset = operand->value;

    if (operand->base != NO_REGISTER)
        offset += registers->gpr[operand->base];
    if (operand->index != NO_REGISTER)
        offset += registers->gpr[operand->index] * operand->scale;
    return offset & size_mask(instruction->address_size);
}

static inline uint64_t operand_address(const struct instruction *instruction, const struct operand *operand,
                                       const struct registers *registers)
{
    return operand_offset(instruction, operand, registers) + (operand->in_fs ? registers->fs_base : 0) +
           (operand->in_gs ? registers->gs_base : 0);
}

#endif
