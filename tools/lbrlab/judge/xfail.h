/* A file of known failures: on each line a case's name or a shell pattern, and perhaps a comment after #. */
#ifndef TOOLS_JUDGE_XFAIL_H
#define TOOLS_JUDGE_XFAIL_H

#include "tools/lbrlab/common/error.h"
#include "tools/lbrlab/common/strings.h"

/* Adds the file's patterns, or returns false with the cause in `error`. */
bool xfail_read(struct strings *patterns, const char *path, struct error *error);

/* Whether the pattern fits NAME or coreN/NAME. One that ends in / is a prefix. It must not be empty. */
bool xfail_matches(const char *pattern, uint32_t core_number, const char *name);

#endif
