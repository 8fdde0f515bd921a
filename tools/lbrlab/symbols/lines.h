/* The source lines of one file, through libdw. */
#ifndef TOOLS_SYMBOLS_LINES_H
#define TOOLS_SYMBOLS_LINES_H

#include "tools/lbrlab/symbols/elf_file.h"

/* Never NULL; without debug information it knows no line. If some cannot be read, `error` says why. */
struct line_index *line_index_open(struct elf_file *file, struct error *error);
/* What the result points to lasts as long as the index. */
struct source_line line_index_find(struct line_index *index, uint64_t address);
void line_index_close(struct line_index *index);

#endif
