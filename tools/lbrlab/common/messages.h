/* What every subcommand says to its user. */
#ifndef TOOLS_COMMON_MESSAGES_H
#define TOOLS_COMMON_MESSAGES_H

#include <stdio.h>

#include "lib/text.h"

enum { EXIT_USAGE = 2 };

/* Writes text that a user or a file supplied. Control characters and bytes that are not UTF-8 become \xNN. */
void print_safely(FILE *stream, const char *text);

/* The same text in a new string, for the caller to free. It is fit for JSON, and for XML once escaped. */
char *safe_copy(const char *text);

/* Writes "lbrlab: MESSAGE" to standard error, safely. Hidden, or in unit tests it would replace cmocka's own. */
void print_error(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((visibility("hidden")));

/* For the ':' or '?' that getopt_long has just returned, with the word that it was reading. */
void print_bad_option(const char *command, int code, const char *word);

#endif
