#include "tools/lbrlab/symbols/disassembler.h"

static void init_decoder(ZydisDecoder *decoder, enum code_kind kind)
{
    if (kind == CODE_X86_32)
        ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_COMPAT_32, ZYDIS_STACK_WIDTH_32);
    else
        ZydisDecoderInit(decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
}

void disassembler_init(struct disassembler *disassembler, enum code_kind kind, enum assembly_style style)
{
    ZydisFormatter *formatter = &disassembler->formatter;

    init_decoder(&disassembler->decoder, kind);
    ZydisFormatterInit(formatter, style == STYLE_ATT ? ZYDIS_FORMATTER_STYLE_ATT : ZYDIS_FORMATTER_STYLE_INTEL);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    if (style == STYLE_INTEL_PADDED)
        return;
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_PADDING_DISABLED);
    ZydisFormatterSetProperty(formatter, ZYDIS_FORMATTER_PROP_IMM_PADDING, ZYDIS_PADDING_DISABLED);
}

bool disassemble(const struct disassembler *disassembler, const uint8_t *bytes, size_t size, uint64_t address,
                 struct disassembly *result)
{
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];

    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&disassembler->decoder, bytes, size, &instruction, operands)))
        return false;
    *result = (struct disassembly){.length = instruction.length};
    for (size_t i = 0; i < instruction.operand_count_visible; i++) {
        const ZydisDecodedOperand *operand = &operands[i];
        const bool is_code = operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative;
        const bool is_data = operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP;

        if ((is_code || is_data) &&
            ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&instruction, operand, address, &result->operand_address)))
            result->operand_kind = is_code ? OPERAND_CODE : OPERAND_DATA;
    }
    return ZYAN_SUCCESS(ZydisFormatterFormatInstruction(&disassembler->formatter, &instruction, operands,
                                                        instruction.operand_count_visible, result->text,
                                                        sizeof result->text, address, NULL));
}

size_t instruction_length(enum code_kind kind, const uint8_t *bytes, size_t size)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction instruction;

    init_decoder(&decoder, kind);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, bytes, size, &instruction)) ? instruction.length
                                                                                                  : 0;
}
