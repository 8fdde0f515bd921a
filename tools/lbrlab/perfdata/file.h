/* Reads perf.data, in the layouts of files and of pipes, compressed or not. */
#ifndef TOOLS_PERFDATA_FILE_H
#define TOOLS_PERFDATA_FILE_H

#include "tools/lbrlab/common/error.h"
#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/common/strings.h"
#include "tools/lbrlab/perfdata/event.h"
#include "tools/lbrlab/perfdata/stack.h"

enum {
    PERF_MAX_EVENTS = 4096,
    PERF_NAME_SIZE = 128,
};

enum perf_change_kind {
    CHANGE_MAPPING,
    CHANGE_KERNEL_SYMBOL, /* code that the kernel made, such as a BPF program; `path` is its name */
    CHANGE_FORK,
    CHANGE_EXEC,
    CHANGE_NEW_THREAD,  /* `pid` and `parent` are threads */
    CHANGE_THREAD_NAME, /* `pid` is a thread, and `path` its name */
    CHANGE_BUILD_ID,    /* of every mapping with this path */
};

struct perf_change {
    enum perf_change_kind kind;
    uint64_t time;
    uint32_t pid, parent;
    bool in_kernel;
    uint64_t start, size, offset;
    uint64_t inode; /* of a mapping; 0 if not known */
    const char *path;
    uint8_t build_id[PERF_BUILD_ID_SIZE]; /* filled up with zeros; all zero if there is none */
};

/* Only the survey needs `change`. What the functions are shown lasts until they return. */
struct perf_visitor {
    struct stack_receiver stacks;
    void (*change)(void *context, const struct perf_change *change);
    void (*progress)(void *context, uint64_t done, uint64_t total);
    void *context; /* of those two */
};

struct perf_attribute {
    struct sampled_event event; /* complete after the survey */
    uint32_t type;
    uint64_t config, sample_type, read_format, branch_sample_type, period;
    bool excludes_user, excludes_kernel, overwrites;
};

/* An event as it was opened on one CPU or thread. */
struct perf_counter {
    uint64_t id;
    uint64_t value; /* that the latest sample of this pass read */
    uint32_t attribute;
};

/* What the notes tell of. */
struct perf_tally {
    uint64_t malformed, unknown_records;
    uint32_t unknown_type; /* of the first */
    uint64_t lost_records, lost_in_all, dropped_samples, filtered_samples, throttles, trace_gaps, unread_maps;
    uint64_t guest_samples, stackless_samples, orphan_samples, samples_outside_filter;
    uint64_t untaken_entries; /* in the latest pass */
    uint64_t text_pokes;
    bool has_trace;
};

struct perf_input {
    const char *path; /* as the user gave it; it must last */
    int descriptor;   /* of perf_main_file(path), or of a copy that can seek */
    bool raw;         /* keep what perf keeps */
};

struct perf_file {
    struct perf_input input;
    bool is_pipe, has_parts;
    uint64_t file_size, data_start, data_end;
    struct strings parts; /* see parts.h */
    uint64_t total_size;  /* with them */
    uint64_t features;
    struct perf_attribute *attributes;
    uint32_t attribute_count;
    struct key_map counters;
    bool untimed;
    uint64_t kept_bytes; /* see perf_admit_change */
    const char *excess;  /* the limit that the file goes past, as a clause; or NULL */
    /* Complete after the survey. */
    char cpu[PERF_NAME_SIZE];
    enum event_vendor vendor;
    const struct lbr_layout *layout; /* of the CPU, if it is one with a model-specific LBR; or NULL */
    uint32_t depth;                  /* of the LBR, or 0 if that is not known */
    uint64_t stacks, entries;
    bool out_of_order;
    uint64_t *earliest; /* see perf_earliest_time_from */
    size_t mark_count;
    struct perf_tally tally;
    char damage[TEXT_LINE_SIZE]; /* why some of the file could not be read, or empty */
};

/* Whether a file that can seek starts as any perf.data does, readable or not. */
bool is_perf_data(int descriptor);

/*
 * Reads a file from end to end, showing the visitor its changes and stacks. False if its header is unusable, it goes
 * past a limit or it has no branch stacks. Clear it afterwards in either case; the descriptor stays open.
 */
bool perf_file_survey(struct perf_file *file, struct perf_input input, const struct perf_visitor *visitor,
                      struct error *error);

/* After the survey, shows the stacks again, in the file's order. Unless `raw`, they have only taken branches. */
void perf_file_visit(struct perf_file *file, const struct perf_visitor *visitor);

/* A time that is not after that of the stack with this number, nor of any that follows it in the file. */
uint64_t perf_earliest_time_from(const struct perf_file *file, uint64_t number);

void perf_file_clear(struct perf_file *file);

#endif
