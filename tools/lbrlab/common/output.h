/* Writes an output file whole or not at all, and never at the cost of a file that the user wants. */
#ifndef TOOLS_COMMON_OUTPUT_H
#define TOOLS_COMMON_OUTPUT_H

#include <stdio.h>

#include "tools/lbrlab/common/error.h"
#include "tools/lbrlab/common/strings.h"

struct output_kind {
    const char *noun;           /* such as "a page" */
    const char *magic, *suffix; /* how such a file starts, and how its name ends */
    bool needs_seeking;         /* so it cannot go to a pipe or a device */
    bool keeps_old;             /* a file that is already there becomes PATH.old */
};

/*
 * Whether the output may go to `path`, which must be none of the inputs. Another file's name is easily taken for an
 * option's value, as in `--html *.log`. So a file that is there must be empty or of this kind: by its start, or by its
 * name unless it holds a log, a recording or a program.
 */
bool output_check(const char *path, const struct output_kind *kind, const struct strings *inputs, struct error *error);

struct output_contents {
    bool (*write)(FILE *file, const void *source); /* and flush; false, with errno set, if that fails */
    const void *source;
};

/* Writes a temporary file and renames it to `path`, or to where that links. A failure leaves what was there. */
bool output_save(const char *path, const struct output_kind *kind, struct output_contents contents,
                 struct error *error);

#endif
