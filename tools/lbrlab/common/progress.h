/* A percentage on standard error, if that is a terminal and the work takes long enough. */
#ifndef TOOLS_COMMON_PROGRESS_H
#define TOOLS_COMMON_PROGRESS_H

#include "lib/text.h"

struct progress_line {
    const char *activity; /* NULL keeps it silent */
    uint64_t next_time;   /* in milliseconds */
    bool shown;
};

struct progress_line progress_begin(const char *activity);
void progress_show(struct progress_line *progress, uint64_t done, uint64_t total);
/* Wipes the line. */
void progress_end(struct progress_line *progress);

#endif
