/* How commands speak to their user. Libraries call none of this. */
#ifndef TOOLS_COMMON_MESSAGES_H
#define TOOLS_COMMON_MESSAGES_H

#include <stdio.h>

#include "tools/lbrlab/common/safe_text.h"

/* As the verdicts USAGE and BROKEN have them. */
enum { EXIT_USAGE = 2, EXIT_BROKEN = 3 };

/* Writes a safe copy of the text. */
void print_safely(FILE *stream, const char *text);

/* Writes "lbrlab: MESSAGE" to standard error, safely. Hidden, or in unit tests it would replace cmocka's own. */
void print_error(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((visibility("hidden")));

/* For a library that reports line by line. The first writes each line to standard output, the second as an error. */
extern const struct line_sink output_lines, error_lines;

#endif
