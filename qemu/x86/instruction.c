#include "qemu/x86/instruction.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum { OPCODE_INTO = 0xCE };

static enum model_kind kind_of(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *first)
{
    const bool far = decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR;
    const bool direct = first->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;

    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
        return far ? MODEL_FAR : direct ? MODEL_REL_JMP : MODEL_IND_JMP;
    case ZYDIS_MNEMONIC_CALL:
        return far ? MODEL_FAR : direct ? MODEL_REL_CALL : MODEL_IND_CALL;
    case ZYDIS_MNEMONIC_RET:
        return far ? MODEL_FAR : MODEL_RET;
    case ZYDIS_MNEMONIC_SYSCALL:
    case ZYDIS_MNEMONIC_SYSRET:
    case ZYDIS_MNEMONIC_SYSENTER:
    case ZYDIS_MNEMONIC_SYSEXIT:
        return MODEL_SYSCALL;
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
        return MODEL_IRET;
    case ZYDIS_MNEMONIC_INT:
        return first->imm.value.u == 1 ? MODEL_INT_01 : MODEL_INT;
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_INTO:
        return MODEL_INT;
    case ZYDIS_MNEMONIC_INT1:
        return MODEL_INT1;
    default:
        return decoded->meta.category == ZYDIS_CATEGORY_COND_BR && decoded->meta.isa_ext != ZYDIS_ISA_EXT_RTM
                   ? MODEL_COND
                   : MODEL_PLAIN;
    }
}

static enum trap trap_of(const ZydisDecodedInstruction *decoded, const ZydisDecodedOperand *first)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_CPUID:
        return TRAP_CPUID;
    case ZYDIS_MNEMONIC_RDMSR:
    case ZYDIS_MNEMONIC_WRMSR:
    case ZYDIS_MNEMONIC_RDPMC:
        return TRAP_REGISTER;
    case ZYDIS_MNEMONIC_LIDT:
        return TRAP_SYSTEM_STATE;
    case ZYDIS_MNEMONIC_MOV:
        return first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
                       (first->reg.value == ZYDIS_REGISTER_CR3 ||
                        ZydisRegisterGetClass(first->reg.value) == ZYDIS_REGCLASS_DEBUG)
                   ? TRAP_SYSTEM_STATE
                   : TRAP_NONE;
    case ZYDIS_MNEMONIC_XBEGIN:
    case ZYDIS_MNEMONIC_XEND:
    case ZYDIS_MNEMONIC_XABORT:
    case ZYDIS_MNEMONIC_XTEST:
        return TRAP_RTM;
    case ZYDIS_MNEMONIC_XSAVES:
    case ZYDIS_MNEMONIC_XSAVES64:
    case ZYDIS_MNEMONIC_XRSTORS:
    case ZYDIS_MNEMONIC_XRSTORS64:
        return TRAP_XSAVES;
    case ZYDIS_MNEMONIC_IN:
        return ((uint8_t)decoded->raw.imm[0].value.u << 8 | decoded->opcode) == READ_POST_PORT ? TRAP_POST_PORT
                                                                                               : TRAP_NONE;
    default:
        return TRAP_NONE;
    }
}

static uint8_t gpr_number(ZydisRegister name)
{
    const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

    return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15 ? (uint8_t)(whole - ZYDIS_REGISTER_RAX)
                                                                      : NO_REGISTER;
}

static struct operand convert(const ZydisDecodedOperand *decoded, uint64_t next)
{
    struct operand operand = {.size = (uint8_t)(decoded->size / 8)};

    if (decoded->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        const ZydisRegister name = decoded->reg.value;

        operand.base = gpr_number(name);
        if (operand.base != NO_REGISTER)
            operand.kind =
                name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH ? OPERAND_HIGH_BYTE : OPERAND_REGISTER;
    } else if (decoded->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
        operand.kind = OPERAND_IMMEDIATE;
        operand.value = decoded->imm.value.u + (decoded->imm.is_relative ? next : 0);
    } else if (decoded->type == ZYDIS_OPERAND_TYPE_MEMORY) {
        const ZydisDecodedOperandMem *memory = &decoded->mem;
        const bool relative = memory->base == ZYDIS_REGISTER_RIP || memory->base == ZYDIS_REGISTER_EIP;

        operand.kind = decoded->size <= 64 ? OPERAND_MEMORY : OPERAND_OTHER;
        operand.base = gpr_number(memory->base);
        operand.index = gpr_number(memory->index);
        operand.scale = memory->scale;
        operand.value = (uint64_t)memory->disp.value + (relative ? next : 0);
        operand.in_fs = memory->segment == ZYDIS_REGISTER_FS;
        operand.in_gs = memory->segment == ZYDIS_REGISTER_GS;
    }
    return operand;
}

void instruction_decode(struct instruction *instruction, uint64_t address, const uint8_t *bytes, size_t size,
                        bool is_64_bit)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

    *instruction = (struct instruction){.address = address};
    ZydisDecoderInit(&decoder, is_64_bit ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LONG_COMPAT_32,
                     is_64_bit ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);

    const ZyanStatus status = ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded, operands);

    /* Zydis looks at the LOCK only once it has read the whole instruction. */
    if (status == ZYDIS_STATUS_ILLEGAL_LOCK ||
        (status == ZYDIS_STATUS_DECODING_ERROR && decoded.opcode_map == ZYDIS_OPCODE_MAP_DEFAULT &&
         decoded.opcode == OPCODE_INTO))
        instruction->undefined_length = decoded.length;
    if (ZYAN_FAILED(status))
        return;
    memcpy(instruction->bytes, bytes, decoded.length);
    instruction->length = decoded.length;
    instruction->mnemonic = decoded.mnemonic;
    instruction->kind = kind_of(&decoded, operands);
    instruction->trap = trap_of(&decoded, operands);
    instruction->opcode = decoded.opcode;
    instruction->operand_size = decoded.operand_width / 8;
    instruction->address_size = decoded.address_width / 8;
    instruction->repeats =
        (decoded.attributes & (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)) != 0;
    instruction->uses_port =
        decoded.meta.category == ZYDIS_CATEGORY_IO || decoded.meta.category == ZYDIS_CATEGORY_IOSTRINGOP;
    instruction->is_privileged = (decoded.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED) != 0;
    instruction->is_simple = is_64_bit && decoded.operand_count_visible <= MOST_OPERANDS;
    for (uint8_t index = 0; index < decoded.operand_count_visible && index < MOST_OPERANDS; index++) {
        instruction->operands[index] = convert(&operands[index], next_address(instruction));
        instruction->is_simple &= instruction->operands[index].kind != OPERAND_OTHER;
        instruction->operand_count++;
    }
    instruction->writes_memory =
        instruction->operands[0].kind == OPERAND_MEMORY && (operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE);
}

bool condition_holds(unsigned code, uint64_t flags)
{
    const bool less = !(flags & FLAG_SIGN) != !(flags & FLAG_OVERFLOW);
    const uint64_t tests[8] = {
        flags & FLAG_OVERFLOW,
        flags & FLAG_CARRY,
        flags & FLAG_ZERO,
        flags & (FLAG_CARRY | FLAG_ZERO),
        flags & FLAG_SIGN,
        flags & FLAG_PARITY,
        less,
        less || (flags & FLAG_ZERO),
    };

    return (tests[code >> 1 & 7] != 0) != (code & 1);
}

bool branch_is_taken(const struct instruction *instruction, const struct registers *registers)
{
    const uint64_t count = registers->gpr[RCX] & size_mask(instruction->address_size);

    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_JCXZ:
    case ZYDIS_MNEMONIC_JECXZ:
    case ZYDIS_MNEMONIC_JRCXZ:
        return count == 0;
    case ZYDIS_MNEMONIC_LOOP:
        return count != 1;
    case ZYDIS_MNEMONIC_LOOPE:
        return count != 1 && (registers->flags & FLAG_ZERO);
    case ZYDIS_MNEMONIC_LOOPNE:
        return count != 1 && !(registers->flags & FLAG_ZERO);
    default:
        return condition_holds(instruction->opcode, registers->flags);
    }
}
