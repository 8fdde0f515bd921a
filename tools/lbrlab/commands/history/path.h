/* Turns a sample into the steps that it takes through a history tree. */
#ifndef COMMANDS_HISTORY_PATH_H
#define COMMANDS_HISTORY_PATH_H

#include "tools/lbrlab/profile/recording.h"

enum {
    PATH_MAX_STEPS = 128,
    PATH_LONGEST_LOOP = 32,
};

/* What makes two steps the same: a branch and the loop that it heads, or a function. */
struct step_key {
    const struct flow_branch *branch;
    uint64_t loop_length; /* this step and the next ones, so many in all, repeat; else 0 */
    const struct symbol *symbol;
    const struct object_file *object;
    uint64_t is_gap; /* it stands for the callers that a call stack has lost; a whole word, as part of a key */
};

/* These add up over samples. */
struct step_counts {
    uint64_t records[PREDICTION_STATES]; /* of every iteration */
    uint64_t aborts;
    uint64_t timed, cycles; /* records with a cycle count, and the sum */
    /* At the head of a loop: */
    uint64_t iterations;                         /* whole ones */
    uint64_t open_loops;                         /* that reach the end of the stack, and so may have run longer */
    uint64_t timed_iterations, iteration_cycles; /* iterations with a cycle count in every record, and the sum */
};

struct path_step {
    struct step_key key;
    struct step_counts counts;
};

struct path {
    size_t count;
    struct path_step steps[PATH_MAX_STEPS];
};

/*
 * Newest first, with loops folded. Otherwise a loop would fill the path, and samples that differ only in how often it
 * ran would never share one. From the newest record on, each period up to PATH_LONGEST_LOOP is tried, and the one that
 * repeats over the most records wins: A B A B A B C becomes the steps A and B, as a loop of three iterations, and then
 * C. A loop that reaches the end of the stack is open, since it may have run for longer.
 */
void path_of_branches(struct path *path, const struct flow_sample *sample);
/* Of a call-stack recording: the functions, outermost first. One that is truncated, or too deep, starts with a gap. */
void path_of_calls(struct path *path, const struct flow_sample *sample, bool is_truncated);

/* A function's name, or else its object's in brackets. Safe to print. */
const char *frame_name(const struct step_key *key);

#endif
