/* The pieces that a perf.data file is made of. Errors are left in the stream. */
#ifndef TOOLS_PERFDATA_WRITER_STREAM_H
#define TOOLS_PERFDATA_WRITER_STREAM_H

#include <stdio.h>
#include <string.h>

#include "tools/lbrlab/perfdata/format.h"

static inline uint64_t position_in(FILE *file)
{
    return (uint64_t)ftello(file);
}

static inline void put_u32(FILE *file, uint32_t value)
{
    fwrite(&value, sizeof value, 1, file);
}

static inline void put_u64(FILE *file, uint64_t value)
{
    fwrite(&value, sizeof value, 1, file);
}

/* With its NUL, and filled up to 8 bytes. */
static inline size_t padded_size(const char *string)
{
    return (strlen(string) + 8) & ~(size_t)7;
}

static inline void put_padded(FILE *file, const char *string)
{
    fputs(string, file);
    for (size_t size = strlen(string); size < padded_size(string); size++)
        fputc(0, file);
}

/* `size` is that of what follows the header. */
static inline void put_record_header(FILE *file, uint32_t type, uint16_t misc, size_t size)
{
    const struct perf_event_header header = {.type = type, .misc = misc, .size = (uint16_t)(sizeof header + size)};

    fwrite(&header, sizeof header, 1, file);
}

#endif
