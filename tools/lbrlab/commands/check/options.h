/* The command line of `lbrlab check`. */
#ifndef COMMANDS_CHECK_OPTIONS_H
#define COMMANDS_CHECK_OPTIONS_H

#include "tools/lbrlab/commands/shared/check_format.h"

struct check_options {
    const struct format *format;
    const char *page_path, *baseline_path, *xfail_path; /* each may be NULL */
    uint32_t timeout;                                   /* in seconds; 0 for none */
    char *const *logs;
    int log_count;
};

/* False if the command is over, after help or a complaint; `status` is then its exit status. */
bool check_options_parse(struct check_options *options, int argc, char **argv, int *status);

#endif
