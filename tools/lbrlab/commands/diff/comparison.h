/* Two recordings side by side, matched by function and source line. */
#ifndef COMMANDS_DIFF_COMPARISON_H
#define COMMANDS_DIFF_COMPARISON_H

#include "tools/lbrlab/commands/diff/figure.h"
#include "tools/lbrlab/commands/diff/luck.h"
#include "tools/lbrlab/commands/shared/view.h"

/* What cycles and totals are divided by. The first that both sides allow is used. */
enum diff_unit {
    UNIT_CALL,
    UNIT_KILO_INSTRUCTION, /* no call returned, on either side */
    UNIT_TAKEN_BRANCH,     /* there are no totals */
};

/* All but `records` are weights. */
struct site_sums {
    uint64_t records;
    double taken, timed, cycles, flagged, mispredicted;
};

/* The branches that start in one function, or on one of its lines. */
struct diff_site {
    /* The first four are its key, so the names are interned. */
    const char *function;
    const char *other_file;   /* of an inlined line that is not in the function's own file; else empty */
    struct diff_site *parent; /* of a line: its function; else NULL */
    int64_t line_key; /* in its own file, counted from the function's start, so that edits above it do not matter */

    struct source_line lines[SIDES]; /* where it was seen */
    uint64_t records[SIDES];
    double taken[SIDES];      /* their weight */
    struct site_sums pending; /* of the repeat being read */
    double cycles_of_sample;  /* likewise */
    struct luck luck[SIDES];  /* of its cycles */
    struct paired_figure cycles, mispredict_percent;
    struct paired_figure mispredicts;      /* of taken branches: for each unit, or without totals in the whole input */
    struct paired_figure cycles_in_all;    /* only without totals */
    struct paired_figure records_per_call; /* only of traces */
    double weight;                         /* how much it changed, for the order */
};

struct comparison {
    struct recording *recordings[SIDES];
    bool of_traces; /* then nothing is estimated, and each call counts as a repeat */
    enum diff_unit unit;
    struct paired_figure totals[TOTAL_COUNT]; /* from the counters */
    struct diff_site all;
    struct key_map sites;
    struct diff_site **ranking; /* all sites, the greatest change first */
};

static inline bool is_trace(const struct recording_facts *facts)
{
    return facts->log->sampling.session.method == METHOD_TRACE;
}

/*
 * Set `recordings`, of which both or neither are traces, and zero the rest. It must not move afterwards, and lasts only
 * as long as they do.
 */
void comparison_make(struct comparison *comparison);
void comparison_clear(struct comparison *comparison);

/* Whether both sides have cycles, or both have mispredict flags. If not, only shares of records can be compared. */
bool comparison_has_costs(const struct comparison *comparison);

extern const char *const diff_unit_names[UNIT_TAKEN_BRANCH + 1];

void comparison_print_text(const struct comparison *comparison, const struct view *view);
void comparison_print_json(const struct comparison *comparison, const struct view *view);

/* Whether `symbol` is NULL, or names its function. */
bool site_is_wanted(const struct diff_site *site, const char *symbol);

#endif
