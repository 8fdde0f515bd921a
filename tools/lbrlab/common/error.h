/* How a library says why it failed. The command prints the message. */
#ifndef TOOLS_COMMON_ERROR_H
#define TOOLS_COMMON_ERROR_H

#include <limits.h>

#include "lib/text.h"

/* Zero is no error. The message may hold untrusted text. */
struct error {
    char message[2 * PATH_MAX];
};

/* Appends to the message, and returns false for the caller to pass on. */
bool error_add(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
