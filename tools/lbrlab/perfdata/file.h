/* Reads perf.data, in the layouts of files and of pipes, compressed or not. */
#ifndef TOOLS_PERFDATA_FILE_H
#define TOOLS_PERFDATA_FILE_H

#include "tools/lbrlab/common/error.h"
#include "tools/lbrlab/common/key_map.h"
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
    uint64_t inode, inode_generation; /* of a mapping; 0 if not known */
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
};

struct perf_file {
    int descriptor;
    bool is_pipe;
    uint64_t file_size, data_start, data_end;
    uint64_t features;
    struct perf_attribute *attributes;
    uint32_t attribute_count;
    struct key_map attribute_of_id;
    bool untimed;
    /* Complete after the survey. */
    char cpu[PERF_NAME_SIZE];
    enum event_vendor vendor;
    uint64_t samples, stacks, entries, malformed, lost;
    uint32_t stack_event; /* the first with a branch stack */
    bool several_events, out_of_order;
    char damage[TEXT_LINE_SIZE]; /* why some of the file could not be read, or empty */
};

/* Whether a file that can seek starts as any perf.data does, readable or not. */
bool is_perf_data(int descriptor);

/*
 * Reads a file that can seek from end to end, showing the visitor its changes and stacks. False if its
 * header is unusable or it has no branch stacks. Clear it afterwards in either case; the descriptor stays open.
 */
bool perf_file_survey(struct perf_file *file, int descriptor, const struct perf_visitor *visitor, struct error *error);

/* After the survey, shows the stacks again, in the file's order. */
void perf_file_visit(struct perf_file *file, const struct perf_visitor *visitor);

void perf_file_clear(struct perf_file *file);

#endif
