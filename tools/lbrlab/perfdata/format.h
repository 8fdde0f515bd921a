/* The layout of perf.data, as far as <linux/perf_event.h> does not give it. The reader and the writer share it. */
#ifndef TOOLS_PERFDATA_FORMAT_H
#define TOOLS_PERFDATA_FORMAT_H

#include <linux/perf_event.h>

#include "lib/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "bit fields and flags are laid out for a little-endian host");

#define PERF_MAGIC "PERFILE2"

enum {
    PERF_MAGIC_SIZE = 8,
    PERF_BUILD_ID_SIZE = 20,
    PERF_PIPE_HEADER_SIZE = 16, /* a pipe has only the magic and the size; the rest comes as records */
};

struct perf_section {
    uint64_t offset, size;
};

struct perf_file_header {
    char magic[PERF_MAGIC_SIZE];
    uint64_t size, attribute_entry_size;
    struct perf_section attributes, data, event_types;
    uint64_t features[4]; /* a bit for each; their sections are listed after the data, in that order */
};

enum perf_feature {
    FEATURE_BUILD_IDS = 2,
    FEATURE_HOSTNAME = 3,
    FEATURE_VERSION = 5,
    FEATURE_ARCH = 6,
    FEATURE_CPU_COUNT = 7,
    FEATURE_CPU_DESCRIPTION = 8,
    FEATURE_CPUID = 9,
    FEATURE_COMMAND_LINE = 11,
    FEATURE_EVENT_DESCRIPTION = 12,
    FEATURE_BRANCH_STACK = 15,
    FEATURE_LIMIT, /* of those that the writer knows */
    FEATURE_FOLDER = 24,
    FEATURE_CPU_CAPABILITIES = 28,
    FEATURE_PMU_CAPABILITIES = 31,
};

/* The records that perf adds to the kernel's. */
enum perf_own_record {
    RECORD_ATTRIBUTE = 64,
    RECORD_TRACING_DATA = 66,
    RECORD_BUILD_ID = 67,
    RECORD_AUXTRACE = 71,
    RECORD_AUXTRACE_ERROR = 72,
    RECORD_EVENT_UPDATE = 78,
    RECORD_FEATURE = 80,
    RECORD_COMPRESSED = 81,
    RECORD_COMPRESSED_PADDED = 83,
    LAST_OWN_RECORD = 86, /* SCHEDSTAT_DOMAIN */
};

/* What is newer than some hosts' headers, or is perf's own. */
enum {
    LAST_KERNEL_RECORD = 22, /* CALLCHAIN_DEFERRED */
    UPDATE_OF_NAME = 2,
    AUX_FLAGS_OF_LOSS = PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION,
    FORMAT_LOST = 1 << 4,
    BRANCH_HARDWARE_INDEX = 1 << 17,
    BRANCH_PRIVILEGE = 1 << 18,
    BRANCH_COUNTERS = 1 << 19,
    BRANCH_FIRST_UNKNOWN = 1 << 20,
    MISC_LOST_TO_FILTER = 1 << 15,
    MISC_MAPPING_BUILD_ID = 1 << 14,
    MISC_BUILD_ID_HAS_SIZE = 1 << 15,
};

/* One entry of a branch stack. Packed, since a file's records need not be aligned. */
struct __attribute__((packed, may_alias)) perf_entry {
    uint64_t from, to, flags;
};

/* A record of a perf.data has at most 64 KiB. */
enum { PERF_MAX_ENTRIES = UINT16_MAX / sizeof(struct perf_entry) };

enum perf_entry_flag {
    ENTRY_MISPREDICTED = 1 << 0,
    ENTRY_PREDICTED = 1 << 1,
    ENTRY_IN_TRANSACTION = 1 << 2,
    ENTRY_ABORTED = 1 << 3,
    ENTRY_CYCLES_SHIFT = 4,
    ENTRY_TYPE_SHIFT = 20,
    ENTRY_SPECULATION_MASK = 3 << 24,
    ENTRY_WRONG_PATH = 1 << 24, /* a value of that field, which AMD's LBR fills */
    ENTRY_NEW_TYPE_SHIFT = 26,
    ENTRY_TYPE_MASK = 15,
};

/* perf sets it in the stacks that it makes from Arm's SPE. */
#define ENTRY_NOT_TAKEN (UINT64_C(1) << 33)

/* Up to LBRLAB_IRQ, the other types are our classes. */
enum perf_entry_type {
    TYPE_COND_CALL = 9,
    TYPE_COND_RET = 10,
    TYPE_EXTENDED = 15, /* see the new type */
    NEW_TYPE_LAST_FAULT = 2,
};

/* 0 if not known. */
static inline uint16_t cycles_of(uint64_t flags)
{
    return (uint16_t)(flags >> ENTRY_CYCLES_SHIFT);
}

static inline unsigned type_of(uint64_t flags)
{
    return flags >> ENTRY_TYPE_SHIFT & ENTRY_TYPE_MASK;
}

static inline unsigned new_type_of(uint64_t flags)
{
    return flags >> ENTRY_NEW_TYPE_SHIFT & ENTRY_TYPE_MASK;
}

#endif
