/* Opens what the user names as input. "-" is standard input. */
#ifndef TOOLS_COMMON_INPUT_H
#define TOOLS_COMMON_INPUT_H

#include "tools/lbrlab/common/error.h"

/* Returns a descriptor for the caller to close, or -1. */
int input_open(const char *path, struct error *error);

/* Is shown the copy of a pipe as it grows, and may refuse it, so that an endless stream does not fill the disk. */
typedef bool copy_check(int copy, uint64_t size, struct error *error);

/* The same, for an input that is read more than once. A pipe is first copied to a nameless file in TMPDIR. */
int input_open_seekable(const char *path, copy_check *check, struct error *error);

/* Whether the input is compressed, given its first bytes. Such a file is not read; the error says how to unpack it. */
bool input_is_compressed(const void *start, size_t size, struct error *error);

/* An empty file in TMPDIR that goes away when it is closed; or -1, with errno set. */
int input_make_nameless_file(void);

#endif
