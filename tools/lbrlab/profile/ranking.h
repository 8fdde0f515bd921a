/* The branches, groups of branches and blocks that matter most. Reports and pages both show these. */
#ifndef TOOLS_PROFILE_RANKING_H
#define TOOLS_PROFILE_RANKING_H

#include "tools/lbrlab/profile/flow.h"

enum rank_order {
    RANK_TAKEN,
    RANK_MISPREDICTS, /* leaves out what has none */
    RANK_LOST,        /* likewise. Without cycle counts it is the same as by mispredicts */
    RANK_CYCLES,
    RANK_SAMPLES,
};

enum grouping {
    GROUP_NONE,          /* each branch is a group */
    GROUP_SYMBOLS,       /* by the functions at both ends. Where there is no symbol, the address stands for it */
    GROUP_INDIRECT_SITE, /* by FROM, and only jumps and calls that are indirect, or may be */
    GROUP_FUNCTION,      /* by that of FROM. The code of a file that has no symbol is one group */
    GROUP_OBJECT,        /* by the file of FROM */
};

struct branch_group {
    struct place from, to; /* the parts that its branches have in common; the rest is 0 */
    struct flow_weights weights;
    uint64_t samples, period;            /* that fell in a function or a file */
    const struct flow_branch **branches; /* in the flow's order; those of an indirect site by weight */
    size_t branch_count;
};

struct rank_request {
    enum grouping grouping;
    enum rank_order order;
    const char *symbol; /* only branches from or to this function; or NULL. By function or site, only from it */
    size_t most;
};

struct ranking {
    struct branch_group *groups; /* the first `most` */
    size_t count;
    size_t total; /* how many there are in all */
    const struct flow_branch **members;
};

struct ranking rank_branches(const struct flow *flow, struct rank_request request);
void ranking_clear(struct ranking *ranking);

/* Adds up its branches' counts of records. */
void group_counts(const struct branch_group *group, uint64_t counts[PREDICTION_STATES]);

/* The heaviest `most` of the `*total` blocks in that function, or with NULL in any. The caller frees the array. */
const struct flow_block **rank_blocks(const struct flow *flow, const char *symbol, size_t most, size_t *total);

#endif
