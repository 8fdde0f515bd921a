/* Cuts the data of a perf.data file into records, a chunk at a time, and unpacks the compressed ones. */
#ifndef TOOLS_PERFDATA_RECORDS_H
#define TOOLS_PERFDATA_RECORDS_H

#include "tools/lbrlab/perfdata/cursor.h"
#include "tools/lbrlab/perfdata/file.h"

struct perf_record {
    uint32_t type;
    uint16_t misc;
    struct byte_cursor body;
};

typedef void perf_record_taker(void *context, struct perf_record *record);

/* Reads the file, then its parts. Each stops at its first damage, of which perf_note_damage is told. */
void perf_read_records(struct perf_file *file, const struct perf_visitor *visitor, perf_record_taker *take,
                       void *context);

/* Returns how many bytes there were; fewer than `size` only at the end of the file or after an error. */
size_t perf_read_at(const struct perf_file *file, uint64_t offset, void *bytes, size_t size);

/*
 * Whether there is room to keep the change. Changes are held in memory, and a few compressed bytes can stand for
 * millions of them, so their room is in proportion to the file's size. If it runs out, `excess` is set and reading
 * stops.
 */
bool perf_admit_change(struct perf_file *file, const struct perf_change *change);

/* Keeps the first cause. */
void perf_note_damage(struct perf_file *file, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
