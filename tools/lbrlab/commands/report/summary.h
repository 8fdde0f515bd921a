/* The rows and totals of a report, apart from how they are shown. */
#ifndef COMMANDS_REPORT_SUMMARY_H
#define COMMANDS_REPORT_SUMMARY_H

#include "tools/lbrlab/commands/shared/view.h"
#include "tools/lbrlab/profile/ranking.h"

enum report_sort {
    SORT_SYMBOL,
    SORT_ADDRESS,
    SORT_MISPREDICTS,
    SORT_LOST,
    SORT_CYCLES,
};

/* Ends in NULL. */
extern const char *const report_sort_names[];
enum rank_order order_of_sort(enum report_sort sort);

struct branch_figures {
    uint64_t counts[PREDICTION_STATES];
    uint64_t aborts, in_transaction;
    struct flow_weights weights;
};

struct row_figures {
    struct branch_figures total;
    uint64_t by_class[LBRLAB_CLASS_LIMIT];
    struct cycle_histogram cycles;
    struct cycle_histogram next_cycles, next_cycles_after_miss;
    uint64_t costed_misses, lost_cycles; /* in the records, of the branches whose misses have a cost of their own */
};

/* The records of some kind, and their weight. */
struct record_total {
    uint64_t count;
    double weight;
};

/*
 * The mispredicts that the counters saw, against those of taken branches, which are all that records can explain. An
 * estimate is NAN unless it is likely to be within 5%.
 */
struct mispredict_gap {
    bool counted;
    uint64_t mispredicts;
    const char *basis; /* the total from which `taken` comes; NULL if there is no estimate */
    double taken, explained, unexplained;
};

struct branch_summary {
    const struct recording_facts *facts;
    const struct flow *flow;
    enum report_sort sort;
    struct ranking rows, indirect, functions, objects;
    struct ranking costliest; /* the mispredicts, for text whose rows are not already those */
    const struct flow_block **blocks;
    size_t block_count, block_total;
    size_t process_count; /* how many of the flow's to show */
    size_t most_targets;  /* of an indirect branch */
    struct branch_figures classes[LBRLAB_CLASS_LIMIT];
    struct record_total forward, backward, cond_forward, cond_backward, crossing_4k, crossing_2m;
    struct mispredict_gap gap;
};

/* With --symbol, rows, functions and blocks are only those that touch it; the other totals are of the whole flow. */
void summary_make(struct branch_summary *summary, const struct view *view, enum report_sort sort);
void summary_clear(struct branch_summary *summary);

struct row_figures summary_row_figures(const struct branch_group *row);

void summary_print_text(const struct branch_summary *summary);
void summary_print_json(const struct branch_summary *summary, const struct view *view);

#endif
