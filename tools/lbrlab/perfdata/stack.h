/* A sample with its branch stack in perf's layout, whether it comes from a perf.data or from a log. */
#ifndef TOOLS_PERFDATA_STACK_H
#define TOOLS_PERFDATA_STACK_H

#include "lib/sample/sample.h"
#include "tools/lbrlab/perfdata/format.h"

#define PERF_NO_CPU UINT32_MAX

struct perf_stack {
    uint64_t ip, period;
    uint64_t time; /* orders samples and changes; in a file without times, it counts records */
    uint32_t pid, tid;
    uint32_t cpu;    /* or PERF_NO_CPU */
    uint32_t event;  /* of a perf.data: the index of its attribute */
    uint32_t repeat; /* of a log: its number among those that are read, from 0 */
    uint32_t copies; /* how often perf shows it: once for each counter that it reads and that has moved */
    uint64_t number; /* of a perf.data: how many stacks come before it in the file */
    bool is_cut;     /* a traced call that lost its oldest records */
    size_t count;
    const struct perf_entry *entries; /* newest first */
    const enum lbrlab_class
        *classes; /* of a log, since perf has no type for an INT instruction or an abort; else NULL */
};

/* What it is shown lasts until it returns. */
struct stack_receiver {
    void (*stack)(void *context, const struct perf_stack *stack);
    void *context;
};

/* LBRLAB_UNKNOWN if none was recorded. */
enum lbrlab_class recorded_class(const struct perf_stack *stack, size_t index);

/* Room for a log's sample. `stack` points into the rest. */
struct converted_sample {
    struct perf_stack stack;
    struct perf_entry entries[LBR_MAX_DEPTH];
    enum lbrlab_class classes[LBR_MAX_DEPTH];
};

/* Each benchmark is a process of its own, at its link-time addresses. */
void convert_sample(struct converted_sample *converted, const struct sample_session *session,
                    const struct sample_bench *bench, const struct sample *sample);
uint32_t pid_of_bench(const struct sample_bench *bench);

#endif
