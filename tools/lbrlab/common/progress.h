/* A percentage on standard error, if that is a terminal and the work takes long enough. */
#ifndef TOOLS_COMMON_PROGRESS_H
#define TOOLS_COMMON_PROGRESS_H

#include <stdint.h>

/* `done` equal to `total` ends the activity, and wipes the line. */
void show_progress(const char *activity, uint64_t done, uint64_t total);

#endif
