/* The paths that led to the places where samples fell, or the call tree of a call-stack recording. */
#ifndef COMMANDS_HISTORY_HISTORY_H
#define COMMANDS_HISTORY_HISTORY_H

#include "tools/lbrlab/commands/history/tree.h"
#include "tools/lbrlab/commands/history/truncation.h"

struct history_limits {
    const char *symbol; /* only samples in this function, or in a call tree under it; or NULL */
    size_t top;
    uint32_t depth;
    double least_percent;
    struct truncation truncation;
};

/* A source line where samples fell, or an address that has none. A call tree has one root, with no place. */
struct history_root {
    struct history_root_key {
        const struct object_file *object;
        const struct symbol *symbol;
        const char *file; /* interned */
        const struct inlined_call *inlined;
        uint64_t line_or_address;
    } key;
    struct place place; /* its lowest address that was sampled */
    bool shown;
    struct history_node node;
};

struct history {
    bool of_calls;
    uint64_t samples, period;      /* of the whole recording */
    struct history_root **ranking; /* the heaviest first */
    size_t root_count, shown_count;
    struct key_map roots;
    struct history_tree tree;
};

/* Reads the recording once; or three times, if its paths are too many to keep them all. */
struct history read_history(struct recording *recording, const struct history_limits *limits);
void history_clear(struct history *history);

/* Prints a call-stack recording as lines of "outer;inner PERIOD". Returns how many samples they stand for. */
uint64_t print_folded(struct recording *recording, const struct history_limits *limits);

/* Sets `path` to a call-stack sample's functions, and returns whether the limits' symbol is NULL or names one. */
bool take_calls(struct path *path, const struct flow_sample *sample, const struct history_limits *limits);

/* Both need at least one root. */
void print_history(const struct history *history, const struct history_limits *limits);
void print_history_json(const struct history *history, const struct recording *recording);

#endif
