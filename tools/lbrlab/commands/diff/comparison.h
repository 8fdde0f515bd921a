/* Two recordings side by side, matched by function and source line. */
#ifndef COMMANDS_DIFF_COMPARISON_H
#define COMMANDS_DIFF_COMPARISON_H

#include "tools/lbrlab/commands/diff/noise.h"
#include "tools/lbrlab/profile/recording.h"

enum { SIDES = 2 };

/* What cycles and totals are divided by. The first that both sides allow is used. */
enum diff_unit {
    UNIT_CALL,
    UNIT_KILO_INSTRUCTION,
    UNIT_TAKEN_BRANCH, /* there are no totals */
};

/* A figure of both sides. A side without it has an empty series. */
struct paired_figure {
    struct series sides[SIDES]; /* one value for each repeat, or a single one for a perf.data */
};

struct site_counts {
    uint64_t records, timed, cycles, flagged, mispredicted;
};

/* The branches that start in one function, or on one of its lines. */
struct diff_site {
    /* Together these tell sites apart. */
    char *function;
    char *other_file; /* of an inlined line that is not in the function's own file; else NULL */
    bool is_line;
    int64_t line_key; /* in its own file, counted from the function's start, so that edits above it do not matter */

    struct diff_site *parent;        /* of a line: its function */
    struct source_line lines[SIDES]; /* where it was seen */
    uint64_t records[SIDES];
    struct site_counts pending; /* of the repeat being read */
    struct paired_figure cycles, mispredict_percent;
    double weight; /* how much it changed, for the order */
};

struct comparison {
    struct recording *recordings[SIDES];
    enum diff_unit unit;
    struct paired_figure totals[TOTAL_COUNT]; /* from the counters */
    struct diff_site all;
    struct diff_site **sites; /* the greatest change first */
    size_t site_count;
    void *tree;
};

/* Set `recordings` and zero the rest. It must not move afterwards, and lasts only as long as they do. */
void comparison_make(struct comparison *comparison);
void comparison_clear(struct comparison *comparison);

/* Whether both sides' records have cycles, or both have mispredict flags. If not, only their numbers can be compared.
 */
bool comparison_has_costs(const struct comparison *comparison);

const char *diff_unit_name(enum diff_unit unit);

void comparison_print_text(const struct comparison *comparison, const struct view_options *options);
void comparison_print_json(const struct comparison *comparison, const struct view_options *options);

/* Whether --symbol, if given, names its function. */
bool site_is_wanted(const struct diff_site *site, const struct view_options *options);

#endif
