/* The options that pick part of a recording. Each takes a list with commas, as in perf, and can be repeated. */
#ifndef COMMANDS_SHARED_VIEW_SELECTION_H
#define COMMANDS_SHARED_VIEW_SELECTION_H

#include "tools/lbrlab/profile/selection.h"

struct selection_words {
    struct strings comms, dsos, pids, cpus;
};

/* Clears the words. Ends the command if a number is bad. */
void take_selection(struct selection *selection, struct selection_words *words);
void clear_selection(struct selection *selection);

#endif
