/* Checks and loads a benchmark: a static, position-independent x86-64 ELF file. Any bytes at all are safe to pass. */
#ifndef LIB_ELF_LOAD_H
#define LIB_ELF_LOAD_H

#include "lib/sample/bench.h"
#include "lib/text.h"

enum {
    ELF_MAX_SEGMENTS = 8,
    ELF_MAX_FILE_SIZE = 256 << 20,
    ELF_MAX_MEMORY_SIZE = 1 << 30,
};

/* Addresses are link-time ones, which start at 0. */
struct elf_program {
    const uint8_t *file;
    size_t file_size;
    uint64_t memory_size; /* a multiple of 4096 */
    uint64_t main;
    uint64_t setup, before; /* 0 if there is none */
    uint32_t build_id_size;
    uint8_t build_id[MAX_BUILD_ID_SIZE];
    uint32_t segment_count;
    struct elf_segment {
        uint64_t address, size; /* whole pages; no two segments share one */
        bool writable, executable;
    } segments[ELF_MAX_SEGMENTS];
    struct elf_span {
        const uint8_t *bytes;
        uint64_t size;
    } relocations[2]; /* for elf_load: the general ones, and those of the PLT */
};

/* False if the file is no benchmark; `reason` then says why, and what to do. After true, elf_load cannot fail. */
bool elf_inspect(struct elf_program *program, const uint8_t *file, size_t file_size, struct text *reason);

/* Fills all memory_size bytes of `memory`, relocated to run at `address`, which is aligned to 1 GiB. */
void elf_load(const struct elf_program *program, uint8_t *memory, uint64_t address);

#endif
