/* What an export needs to know of a benchmark's ELF file. */
#ifndef COMMANDS_EXPORT_BINARY_H
#define COMMANDS_EXPORT_BINARY_H

#include "lib/elf/load.h"

struct binary {
    char *path; /* absolute */
    uint32_t build_id_size;
    uint8_t build_id[MAX_BUILD_ID_SIZE];
    uint64_t memory_size; /* in whole pages */
    bool has_debug_info;
    uint32_t code_count;
    struct code_segment {
        uint64_t address, size, file_offset;
    } code[ELF_MAX_SEGMENTS];
};

/* After success, the caller frees `path`. */
bool binary_read(struct binary *binary, const char *path, struct text *error);

/* By the build id. Where neither has one, only their sizes can be compared. */
bool binary_matches(const struct binary *binary, const struct sample_bench *bench);

#endif
