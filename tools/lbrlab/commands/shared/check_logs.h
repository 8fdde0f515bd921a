/* Judges logs one after another, and shows each report in one format, and perhaps on a page too. */
#ifndef COMMANDS_SHARED_CHECK_LOGS_H
#define COMMANDS_SHARED_CHECK_LOGS_H

#include "tools/lbrlab/commands/shared/check_format.h"
#include "tools/lbrlab/judge/gate.h"

struct check_plan {
    const struct check_format *format;
    const struct gate *gate; /* or NULL */
    const char *page_path;   /* or NULL */
    uint32_t timeout;        /* for standard input, in seconds; 0 for none */
};

/* Both return the exit status. */
int check_logs(const struct check_plan *plan, const struct strings *paths);
/* For a log that is already open. */
int check_open_log(const struct check_plan *plan, const char *path, int descriptor);

#endif
