/* What a log of sample, trace or count says of each benchmark at each point. */
#ifndef TOOLS_LAB_RESULTS_H
#define TOOLS_LAB_RESULTS_H

#include "tools/lbrlab/lab/paths.h"

struct lab_point {
    const struct sample_bench *bench;
    uint64_t arg;
    uint64_t calls, left_out, cut; /* `calls` are those that were kept; for count, in all its turns together */
    enum repeat_ending ending;     /* the worst */
    struct spread *figures;        /* of one call, for each of the figures' names; none has a p90 to go by */
    struct call_paths paths;       /* of a trace */
};

struct lab_results {
    const struct recording_facts *facts;
    const struct sample_session *session;
    size_t figure_count;
    const char *figure_names[MAX_EVENTS];
    struct lab_point *points; /* by benchmark, then by argument */
    size_t point_count;
};

/* The recording is a log, and must outlast the results. */
struct lab_results lab_results_of(struct recording *recording);
void lab_results_clear(struct lab_results *results);

/* The end of the points that have the benchmark of `first`. */
const struct lab_point *lab_end_of_bench(const struct lab_results *results, const struct lab_point *first);

/* How many paths of each point to show, and of how many points, if about `most` are wanted in all. */
struct path_budget {
    size_t points, paths;
};
struct path_budget lab_path_budget(const struct lab_results *results, size_t most);

#endif
