/* x86 code as text, by Zydis. */
#ifndef TOOLS_SYMBOLS_DISASSEMBLER_H
#define TOOLS_SYMBOLS_DISASSEMBLER_H

#include <Zydis/Zydis.h>

#include "tools/lbrlab/symbols/object.h"

enum { ASSEMBLY_SIZE = 256 };

enum assembly_style {
    STYLE_INTEL,
    STYLE_ATT,
    STYLE_INTEL_PADDED, /* numbers keep their leading zeros, so that addresses line up */
};

struct disassembler {
    ZydisDecoder decoder;
    ZydisFormatter formatter;
};

struct disassembly {
    size_t length;
    char text[ASSEMBLY_SIZE];
    enum {
        OPERAND_NONE,
        OPERAND_CODE, /* a direct branch's target */
        OPERAND_DATA, /* relative to RIP */
    } operand_kind;
    uint64_t operand_address;
};

void disassembler_init(struct disassembler *disassembler, enum code_kind kind, enum assembly_style style);

/* Decodes the instruction that `bytes` start with. False if there is none. */
bool disassemble(const struct disassembler *disassembler, const uint8_t *bytes, size_t size, uint64_t address,
                 struct disassembly *result);

/* Only its length, which is faster; or 0. */
size_t instruction_length(enum code_kind kind, const uint8_t *bytes, size_t size);

#endif
