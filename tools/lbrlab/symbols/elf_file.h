/* An ELF file, opened through libelf. */
#ifndef TOOLS_SYMBOLS_ELF_FILE_H
#define TOOLS_SYMBOLS_ELF_FILE_H

#include <gelf.h>
#include <time.h>

#include "tools/lbrlab/common/error.h"
#include "tools/lbrlab/symbols/build_id.h"
#include "tools/lbrlab/symbols/object.h"

struct code_extent {
    uint64_t address, file_offset, size;
};

enum { PAGE_MASK = 4095 };

struct elf_file {
    const char *path;
    Elf *elf;
    const uint8_t *bytes; /* unpacked, if the file is compressed */
    size_t size;
    uint64_t inode;
    struct timespec modified;
    struct build_id build_id;
    enum code_kind code_kind;
    struct module *module;    /* of a relocatable file; else NULL */
    uint64_t memory_size;     /* up to the end of the last segment's page */
    struct code_extent *code; /* none in a separate debug file */
    size_t code_count;
    struct code_extent *mappings; /* the code in whole pages, as Linux maps it; a debug file has them too */
    size_t mapping_count;
    bool is_cut_off;             /* a segment reaches past its end */
    struct line_index *lines;    /* read when first needed */
    struct elf_file *mini_debug; /* see elf_file_mini_debug */
    void **buffers;              /* what was unpacked */
    size_t buffer_count;
};

/* NULL, with the cause in `error`, if it is no regular file or no ELF. It may be compressed. */
struct elf_file *elf_file_open(const char *path, struct error *error);
void elf_file_close(struct elf_file *file);

/* The first with that name that has contents, or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

bool elf_file_has_section(const struct elf_file *file, const char *name);

/* NULL if the section or its name is damaged. */
const char *elf_file_section_name(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header);
bool is_code_section(const GElf_Shdr *header);
/* False for NULL. */
bool is_debug_section(const char *name);

/* Unpacks the compressed sections of debug information, in place. */
bool elf_file_unpack_debug(struct elf_file *file, struct error *error);

/* The file that Fedora and Android pack into .gnu_debugdata, with the symbols that they strip; or NULL. */
const struct elf_file *elf_file_mini_debug(struct elf_file *file);

/* By the build id. Where neither has one, only their sizes can be compared. */
bool elf_file_is_benchmark(const struct elf_file *file, const struct build_id *id, uint64_t memory_size);

#endif
