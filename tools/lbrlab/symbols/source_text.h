/* The text of source lines, from the files that debug information names. Each is read once, and kept. */
#ifndef TOOLS_SYMBOLS_SOURCE_TEXT_H
#define TOOLS_SYMBOLS_SOURCE_TEXT_H

#include "tools/lbrlab/symbols/object.h"

enum source_version {
    SOURCE_AS_COMPILED, /* as far as can be told */
    SOURCE_NEWER,       /* than the binary, which has no checksum of it */
    SOURCE_CHANGED,     /* by its checksum */
};

struct source_text {
    const char *text; /* without its indentation, or NULL; untrusted */
    enum source_version version;
};

/*
 * Of a known line of the object. A binary can name any file, and pages get passed around, so only regular files that
 * are named like source are read.
 */
struct source_text source_text(const struct object_file *object, struct source_line line);

#endif
