/* An ELF file, opened through libelf. */
#ifndef TOOLS_SYMBOLS_ELF_FILE_H
#define TOOLS_SYMBOLS_ELF_FILE_H

#include <gelf.h>

#include "tools/lbrlab/symbols/object.h"

/* As much as perf keeps of one, filled up with zeros. All zero stands for none. */
struct build_id {
    uint8_t bytes[20];
};

struct code_extent {
    uint64_t address, file_offset, size;
};

struct elf_file {
    char *path;
    Elf *elf;
    const uint8_t *bytes;
    size_t size;
    struct build_id build_id;
    enum code_kind code_kind;
    size_t module_text;       /* of a relocatable file: the section that a module's mapping starts with; else 0 */
    uint64_t memory_size;     /* up to the end of the last segment's page */
    struct code_extent *code; /* none in a separate debug file */
    size_t code_count;
};

/* NULL, with the cause in `error`, if it is no regular file or no ELF. */
struct elf_file *elf_file_open(const char *path, struct text *error);
void elf_file_close(struct elf_file *file);

/* The first with that name that has contents, or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

struct build_id build_id_from(const void *bytes, size_t size);
bool build_id_is_set(const struct build_id *id);
bool build_id_equal(const struct build_id *left, const struct build_id *right);
/* Appends the digits, leaving out the zeros that fill up an id of 8 or 16 bytes. */
void build_id_add(struct text *text, const struct build_id *id);

#endif
