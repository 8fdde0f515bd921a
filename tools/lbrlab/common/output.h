/* Writes a file whole or not at all. */
#ifndef TOOLS_COMMON_OUTPUT_H
#define TOOLS_COMMON_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

struct file_contents {
    bool (*write)(FILE *file, const void *source); /* and flush; false, with errno set, if that fails */
    const void *source;
};

/* What a command writes: how such a file starts, and how its name ends. */
struct file_kind {
    const char *magic, *suffix;
};

/*
 * A file's name is easily taken for an option's value, as in `--html *.log`. So this is true only if `path` is absent,
 * empty, not a regular file, or of this kind: by its start, or by its name unless it holds a log, a recording or a
 * program.
 */
bool is_replaceable(const char *path, struct file_kind kind);

/* Closes the file either way. False, with errno set by the first failure. */
bool write_and_close(FILE *file, struct file_contents contents, bool sync);

/*
 * Writes a temporary file and renames it to `path`, or to where that links. With `keep_old`, a file already there
 * becomes PATH.old. False, with errno set, leaves no temporary file.
 */
bool replace_file(const char *path, struct file_contents contents, bool keep_old);

#endif
