/* The option --arg. */
#ifndef COMMANDS_SHARED_POINT_OPTION_H
#define COMMANDS_SHARED_POINT_OPTION_H

#include "tools/lbrlab/log/sampled_run.h"

#define POINT_OPTION_HELP "of a log with a sweep: only this point"

/* `value` is NULL if the option was not given. A bad one ends the command. */
struct point_choice read_point_option(const char *value);

#endif
