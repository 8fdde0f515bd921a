/* What the units of the ELF loader share. */
#ifndef LIB_ELF_FILE_H
#define LIB_ELF_FILE_H

#include <elf.h>

#include "lib/elf/load.h"

#define ELF_ADVICE "lbrlab.efi(7) shows how to build a benchmark"

/* Nothing in a file need be aligned. */
#define UNALIGNED __attribute__((aligned(1)))
typedef Elf64_Ehdr UNALIGNED elf_header;
typedef Elf64_Phdr UNALIGNED elf_segment_header;
typedef Elf64_Shdr UNALIGNED elf_section_header;
typedef Elf64_Sym UNALIGNED elf_symbol;
typedef Elf64_Dyn UNALIGNED elf_dynamic;
typedef Elf64_Rela UNALIGNED elf_relocation;
typedef Elf64_Nhdr UNALIGNED elf_note;

static inline const elf_header *elf_header_of(const struct elf_program *program)
{
    return (const elf_header *)program->file;
}

/* NULL unless all of those bytes are in the file. */
static inline const void *elf_bytes(const struct elf_program *program, uint64_t offset, uint64_t size)
{
    return offset <= program->file_size && size <= program->file_size - offset ? program->file + offset : NULL;
}

/* Sets the three entries, once the segments are known. False, with the reason, if a symbol is missing or unfit. */
bool elf_find_entries(struct elf_program *program, struct text *reason);

#endif
