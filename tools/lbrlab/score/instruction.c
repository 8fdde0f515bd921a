#include "tools/lbrlab/score/instruction.h"

#include <stdio.h>

void format_code(char text[CODE_TEXT_SIZE], const uint8_t *bytes, size_t size)
{
    struct text digits = text_over(text, CODE_TEXT_SIZE);

    text_add_hex(&digits, bytes, size);
    if (size == 0)
        text_add(&digits, "-");
}

struct instruction_text describe_instruction(const struct code_bytes *code, uint64_t address)
{
    struct instruction_text text = {.bytes = "-", .assembly = "(not recorded)"};
    struct disassembler disassembler;
    struct disassembly instruction;

    if (code == NULL)
        return text;
    disassembler_init(&disassembler, CODE_X86_64, STYLE_INTEL_PADDED);
    if (disassemble(&disassembler, code->bytes, code->size, address, &instruction)) {
        format_code(text.bytes, code->bytes, instruction.length);
        snprintf(text.assembly, sizeof text.assembly, "%s", instruction.text);
    } else {
        format_code(text.bytes, code->bytes, code->size);
        snprintf(text.assembly, sizeof text.assembly, "(%s)", code->size > 0 ? "invalid" : "unreadable");
    }
    return text;
}
