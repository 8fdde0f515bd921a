/* Opens an input so that it can be read more than once. */
#ifndef TOOLS_COMMON_INPUT_H
#define TOOLS_COMMON_INPUT_H

#include "lib/text.h"

/*
 * Returns a descriptor that can seek, or -1 with the cause in `error`. A pipe is first copied to a nameless file in
 * TMPDIR; for "-", that file then takes the place of standard input.
 */
int input_open(const char *path, struct text *error);

/* Whether it is a log with runs, none of which sampled. */
bool input_is_check_log(const char *path);

#endif
