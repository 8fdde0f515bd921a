/* The formats for programs. */
#ifndef COMMANDS_CHECK_FORMATS_H
#define COMMANDS_CHECK_FORMATS_H

#include "tools/lbrlab/commands/shared/check_format.h"

extern const struct check_format json_format, junit_format, plain_format;

#endif
