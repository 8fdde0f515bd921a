/* Groups traced calls by the branches that they took. */
#ifndef TOOLS_LAB_PATHS_H
#define TOOLS_LAB_PATHS_H

#include "tools/lbrlab/lab/spread.h"
#include "tools/lbrlab/profile/recording.h"

struct path_step {
    const struct flow_branch *branch;
    uint32_t flagged, mispredicted; /* of the path's calls */
    struct spread cycles;           /* since the record before */
    /* A mispredict delays the next record. This is that record's median after one, less its median otherwise. */
    bool has_cost;
    int64_t cost;
};

struct call_path {
    uint32_t calls;
    bool is_cut; /* the branches before its first are lost, so its calls may have differed there */
    size_t step_count;
    struct path_step *steps; /* oldest first */
};

/* The calls of one point, until they are grouped. Zero is empty. */
struct traced_calls {
    struct traced_call {
        bool is_cut;
        size_t count;
        struct flow_record *records; /* oldest first */
    } * items;
    size_t count;
};

struct call_paths {
    struct call_path *items; /* the commonest first */
    size_t count;
};

void traced_calls_add(struct traced_calls *calls, const struct flow_sample *sample);
/* Leaves the calls empty. */
struct call_paths traced_calls_take_paths(struct traced_calls *calls);
void call_paths_clear(struct call_paths *paths);

#endif
