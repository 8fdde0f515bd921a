/* What the units of the ELF loader share. */
#ifndef LIB_ELF_FILE_H
#define LIB_ELF_FILE_H

#include "lib/elf/format.h"
#include "lib/elf/load.h"

#define ELF_ADVICE "lbrlab.efi(7) shows how to build a benchmark"

static inline const struct elf_header *elf_header_of(const struct elf_program *program)
{
    return (const struct elf_header *)program->file;
}

/* NULL unless all of those bytes are in the file. */
static inline const void *elf_bytes(const struct elf_program *program, uint64_t offset, uint64_t size)
{
    return offset <= program->file_size && size <= program->file_size - offset ? program->file + offset : NULL;
}

/* Sets `main` and `setup`, once the segments are known. False, with the reason, if a symbol is missing or unfit. */
bool elf_find_entries(struct elf_program *program, struct text *reason);

#endif
