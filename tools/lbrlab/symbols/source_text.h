/* The text of source lines, from the files that debug information names. */
#ifndef TOOLS_SYMBOLS_SOURCE_TEXT_H
#define TOOLS_SYMBOLS_SOURCE_TEXT_H

#include "tools/lbrlab/symbols/object.h"

struct source_file;

/* Zero is empty. */
struct source_cache {
    struct source_file *files;
    size_t count;
};

/*
 * The line without its indentation, or NULL; untrusted, and valid until the cache is cleared. A binary can name any
 * file, and pages get passed around, so only regular files with a source file's ending are read.
 */
const char *source_text(struct source_cache *cache, const struct source_line *line);
void source_cache_clear(struct source_cache *cache);

#endif
