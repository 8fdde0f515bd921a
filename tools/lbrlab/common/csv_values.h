/* The values of cells and options, as debuggers, disassemblers and spreadsheets write them. False means malformed. */
#ifndef TOOLS_COMMON_CSV_VALUES_H
#define TOOLS_COMMON_CSV_VALUES_H

#include "lib/lbrlab.h"

/* Empty, "-", or a mark such as NA that data frames write for a gap. */
bool is_absent(const char *text);

/* Hexadecimal, with or without 0x. A backtick or an underscore may group the digits. */
bool parse_address(const char *text, uint64_t *address);

/* Decimal, or hexadecimal after 0x. */
bool parse_number(const char *text, uint64_t most, uint64_t *number);

/* "e80a", "e8 0a", "0xe8, 0xa", "e8:0a" or "\xe8\x0a". Bytes past the longest instruction are checked, not kept. */
bool parse_bytes(const char *text, uint8_t bytes[LBRLAB_MAX_INSTRUCTION], size_t *size);

/* 1, true or yes; 0, false or no. */
bool parse_flag(const char *text, bool *flag);

#endif
