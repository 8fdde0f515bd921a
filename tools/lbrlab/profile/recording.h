/* One way to read both perf.data files and sampling logs. Memory grows with distinct branches, not with samples. */
#ifndef TOOLS_PROFILE_RECORDING_H
#define TOOLS_PROFILE_RECORDING_H

#include "tools/lbrlab/log/sampled_run.h"
#include "tools/lbrlab/perfdata/file.h"
#include "tools/lbrlab/profile/flow.h"
#include "tools/lbrlab/profile/selection.h"
#include "tools/lbrlab/symbols/store.h"

struct recording;

/* Its strings and lists must last. */
struct recording_options {
    const char *symfs, *kallsyms; /* either may be NULL */
    const char *bench;            /* of a log: only this one, by name or number; or NULL */
    uint32_t run;                 /* of a log; 0 for the last that sampled */
    struct point_choice point;    /* likewise */
    bool takes_figures;           /* so a log of count, or of calls that took no branch, is of use */
    bool raw;                     /* keep what perf keeps */
    struct selection selection;
    /* Is told how far each long pass has come, and at its end that `done` is `total`. May be NULL. */
    void (*progress)(const char *activity, uint64_t done, uint64_t total);
};

/* What the latest pass left out, or would have unless `raw`. */
struct omissions {
    uint64_t empty_entries, doubled_records, wrong_sources, impossible_blocks;
};

struct recording_facts {
    const char *path;
    const char *event, *cpu;        /* safe to print; empty if not known */
    struct strings selection_notes; /* on events that were left out, and names that select nothing */
    enum event_kind event_kind;
    uint32_t filter; /* enum branch_filter */
    uint32_t traits; /* enum lbr_trait, of the CPU */
    bool is_log;
    bool has_some_files; /* only the records from the files that were asked for are counted */
    bool raw;
    bool synthetic;  /* mispredicts and cycles come from the virtual LBR */
    bool call_stack; /* the records are the calls still open, the innermost first */
    bool has_blocks; /* every taken branch was recorded, or `raw` pretends so */
    /* Of a log: the repeats of the chosen benchmarks, and after those their set-ups and warm-ups that failed. */
    struct sample_repeat *repeats;
    size_t repeat_count, false_start_count;
    unsigned chosen_benches;
    struct point_choice point;

    /* For what was lost, cut off or not found. Of the first two, the one that it is not is empty. */
    const struct sampled_run *log;
    const struct perf_file *perf;
    const struct object_store *store;
};

/* Samples of mispredicts favour the records that have them, so much that a rate in those says nothing of the run. */
static inline bool has_mispredict_rates(const struct recording_facts *facts, const struct flow *flow)
{
    return facts->event_kind != EVENT_MISPREDICTS || facts->raw || flow->weighting == WEIGHTED;
}

struct flow_record {
    const struct flow_branch *branch;
    uint16_t cycles; /* 0 if not known */
    enum branch_prediction prediction;
    bool aborted;
    bool ends_block; /* one that is possible */
};

/* Unless `raw`, it has no empty entries and no doubled record. `count` may be 0. */
struct flow_sample {
    struct place ip;
    uint64_t period;
    const double *weights; /* of a record by its prediction, if the flow is WEIGHTED */
    uint32_t repeat;       /* of a log: an index into the facts' repeats */
    bool is_cut;           /* a traced call that lost its oldest records */
    size_t count;
    const struct flow_record *records; /* newest first */
};

struct flow_visitor {
    void (*sample)(void *context, const struct flow_sample *sample);
    void *context;
    bool
        selects_records; /* by their branches' is_selected; else it gets only the samples that fell in selected files */
};

/* Returns a descriptor for recording_read, which the caller closes; or -1. "-" is standard input. */
int recording_open_input(const char *path, struct error *error);

/* Make one, name any files that were sampled, and read it. Free it whether or not those succeed. */
struct recording *recording_new(const struct recording_options *options);
bool recording_add_file(struct recording *recording, const char *path, struct error *error);
/* `path` is only what the facts call it. Both must last. */
bool recording_read(struct recording *recording, const char *path, int descriptor, struct error *error);
void recording_free(struct recording *recording);

const struct recording_facts *recording_facts(const struct recording *recording);

/*
 * Each of these three goes through the whole input, and they may be called in any order. Places, branches and blocks
 * last as long as the recording.
 */

/* The totals. They are counted only once. */
const struct flow *recording_flow(struct recording *recording);
/* The samples, in the file's order. */
void recording_visit(struct recording *recording, const struct flow_visitor *visitor);
/* The stacks with their raw addresses and flags, in order of time, less empty entries and doubled records. */
void recording_visit_stacks(struct recording *recording, const struct stack_receiver *receiver, bool with_progress);

/*
 * For stacks that the caller reads from the same input itself. The first function prepares for the second, which
 * returns the stack less what the hardware spoilt. That lasts until the next call.
 */
void recording_begin_cleaning(struct recording *recording);
struct perf_stack recording_clean_stack(struct recording *recording, const struct perf_stack *stack);

struct omissions recording_omissions(const struct recording *recording);

#endif
