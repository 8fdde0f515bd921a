/* One way to read both perf.data files and sampling logs. Memory grows with distinct branches, not with samples. */
#ifndef TOOLS_PROFILE_RECORDING_H
#define TOOLS_PROFILE_RECORDING_H

#include <jansson.h>

#include "lib/sample/sample.h"
#include "tools/lbrlab/commands/shared/view.h"
#include "tools/lbrlab/common/strings.h"
#include "tools/lbrlab/profile/flow.h"

struct recording;

struct recording_facts {
    const char *path;
    const char *event, *cpu; /* safe to print; empty if not known */
    uint32_t filter;         /* enum branch_filter */
    bool is_log;
    bool synthetic;  /* mispredicts and cycles come from the virtual LBR */
    bool call_stack; /* the records are the calls still open, the innermost first */
    bool has_blocks; /* every taken branch was recorded, or --raw pretends so */
    /* Of a log: the repeats of the chosen benchmarks. */
    const struct sample_repeat *repeats;
    size_t repeat_count;
    const struct sample_bench *benches; /* by the repeats' `bench` */
};

struct flow_record {
    const struct flow_branch *branch;
    const struct flow_block *block; /* that ends at this FROM; NULL for the oldest record, or if it is impossible */
    uint16_t cycles;                /* 0 if not known */
    enum branch_prediction prediction;
    bool in_transaction, aborted;
};

/* Unless --raw was given, it has no empty entries and no doubled record. `count` may be 0. */
struct flow_sample {
    struct place ip;
    uint64_t period;
    uint32_t pid;
    uint32_t repeat; /* of a log: an index into the facts' repeats */
    size_t count;
    const struct flow_record *records; /* newest first */
};

struct flow_visitor {
    void (*sample)(void *context, const struct flow_sample *sample);
    void *context;
};

/* "-" is standard input. Returns NULL after saying why; the exit status is then EXIT_USAGE. `options` must last. */
struct recording *recording_open(const char *path, const struct view_options *options);
void recording_close(struct recording *recording);

const struct recording_facts *recording_facts(const struct recording *recording);

/*
 * Each of these two reads the whole input, showing progress on a terminal, and may be called in any order. Places,
 * branches and blocks last until recording_close. Samples come in the file's order.
 */
void recording_visit(struct recording *recording, const struct flow_visitor *visitor);
const struct flow *recording_flow(struct recording *recording);

/* After either: what was left out, missing or cut off, and whether the data is synthetic. Safe to print. */
const struct strings *recording_notes(struct recording *recording);
/* Writes those to standard error. Every view does so once. */
void recording_print_notes(struct recording *recording);

/* The facts, the counts of what was left out and the notes: the member "input" of every view's JSON. */
json_t *recording_json(struct recording *recording);

#endif
