#include "tools/lbrlab/score/instruction.h"

#include <Zydis/Zydis.h>

#include "lib/text.h"

static bool disassemble(struct code_bytes *code, uint64_t address, char *assembly, size_t capacity)
{
    ZydisDecoder decoder;
    ZydisFormatter formatter;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, code->bytes, code->size, &instruction, operands)))
        return false;
    code->size = instruction.length;
    ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    return ZYAN_SUCCESS(ZydisFormatterFormatInstruction(
        &formatter, &instruction, operands, instruction.operand_count_visible, assembly, capacity, address, NULL));
}

struct instruction_text describe_instruction(const struct labelled_record *entry)
{
    struct instruction_text text;
    struct code_bytes code = entry->code;

    if (!disassemble(&code, entry->record.from, text.assembly, sizeof text.assembly))
        text_set(text.assembly, sizeof text.assembly, "(%s)",
                 !entry->captured ? "not recorded"
                 : code.size      ? "invalid"
                                  : "unreadable");
    format_code(&code, text.bytes);
    return text;
}
