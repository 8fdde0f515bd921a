/* The functions of one file, or its variables, by address. */
#ifndef TOOLS_SYMBOLS_TABLE_H
#define TOOLS_SYMBOLS_TABLE_H

#include "tools/lbrlab/common/strings.h"
#include "tools/lbrlab/symbols/elf_file.h"

struct symbol_candidate {
    uint64_t start, size;
    uint64_t limit;   /* the end of its section, if it has one */
    const char *name; /* must last */
    unsigned binding;
};

/* Zero it, set `object`, add to it, then finish it. */
struct symbol_table {
    struct object_file *object;
    bool of_variables;
    const char *anchor; /* optional: a name whose address is wanted, even if it is only an alias */
    uint64_t anchor_address;
    uint64_t end;              /* optional: of the last symbol, if that has neither size nor limit */
    bool has_ada, has_fortran; /* the file calls or holds that language's run-time library */
    struct symbol_candidate *candidates;
    struct symbol *symbols;
    size_t count;
    struct strings own_names;
};

void symbol_table_add(struct symbol_table *table, struct symbol_candidate candidate);
/* Takes the section of that type, SHT_SYMTAB or SHT_DYNSYM, and says whether there is one. The file must last. */
bool symbol_table_add_elf(struct symbol_table *table, const struct elf_file *file, uint32_t section_type);
/* Names the stubs through which an x86-64 file calls shared libraries, as NAME@plt. */
void symbol_table_add_stubs(struct symbol_table *table, const struct elf_file *file);

/* Keeps one name for each function, drops the labels inside functions, and gives the others a size. */
void symbol_table_finish(struct symbol_table *table);

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
void symbol_table_clear(struct symbol_table *table);

#endif
