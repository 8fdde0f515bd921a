/* Reads the sample records of a perf.data file. */
#ifndef TOOLS_PERFDATA_SAMPLES_H
#define TOOLS_PERFDATA_SAMPLES_H

#include "tools/lbrlab/perfdata/records.h"

enum sample_outcome {
    SAMPLE_HAS_STACK,
    SAMPLE_WITHOUT_STACK,
    SAMPLE_OF_GUEST, /* whose addresses would be mistaken for the host's */
    SAMPLE_OF_UNKNOWN_EVENT,
    SAMPLE_MALFORMED,
};

/* `ordinal` numbers the record. Each pass must give every sample to this, in the file's order. */
enum sample_outcome perf_parse_sample(struct perf_file *file, struct perf_record *record, uint64_t ordinal,
                                      struct perf_stack *stack);

/*
 * Takes out the entries that stand for no branch that was taken, and returns how many there were. The stack may then
 * point into `room`, which holds PERF_MAX_ENTRIES.
 */
size_t perf_drop_untaken(struct perf_stack *stack, struct perf_entry *room);

/* The time that ends any other of the kernel's records; in a file without times, `ordinal`. */
uint64_t perf_time_of_record(const struct perf_file *file, const struct perf_record *record, uint64_t ordinal);

#endif
