/* The source files of one compilation, by the numbers that its debug information gives them. */
#ifndef TOOLS_SYMBOLS_UNIT_FILES_H
#define TOOLS_SYMBOLS_UNIT_FILES_H

#include <elfutils/libdw.h>

#include "tools/lbrlab/symbols/source_line.h"

struct unit_files {
    struct unit_file {
        const char *path;
        const uint8_t *md5;
    } * items;
    size_t count;
};

/* `line_tables` is the section .debug_line, or NULL. The caller frees `items`. */
struct unit_files unit_files_read(Dwarf_Die *unit, const Elf_Data *line_tables);

/* Code that the compiler gave no line belongs to the call that it was inlined for, if any. */
struct source_line unit_line(const struct unit_files *files, uint64_t file, uint32_t number,
                             const struct inlined_call *inlined);

#endif
