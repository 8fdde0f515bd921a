/* The instruction that a log has at a record's FROM, for people. */
#ifndef TOOLS_SCORE_INSTRUCTION_H
#define TOOLS_SCORE_INSTRUCTION_H

#include "lib/check/evidence.h"
#include "tools/lbrlab/symbols/disassembler.h"

enum { CODE_TEXT_SIZE = 2 * MAX_INSTRUCTION_SIZE + 1 };

struct instruction_text {
    char bytes[CODE_TEXT_SIZE];
    char assembly[ASSEMBLY_SIZE]; /* in Intel syntax, or why there is none */
};

/* `code` is NULL for a record that was not captured. */
struct instruction_text describe_instruction(const struct code_bytes *code, uint64_t address);

/* In hexadecimal; "-" if there are no bytes. */
void format_code(char text[CODE_TEXT_SIZE], const uint8_t *bytes, size_t size);

#endif
