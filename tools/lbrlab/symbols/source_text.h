/* The text of source lines, from the files that debug information names. */
#ifndef TOOLS_SYMBOLS_SOURCE_TEXT_H
#define TOOLS_SYMBOLS_SOURCE_TEXT_H

#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/symbols/object.h"

/* Start from source_cache_empty(). */
struct source_cache {
    struct key_map files;
};

struct source_cache source_cache_empty(void);

/*
 * The line without its indentation, or NULL; untrusted, and valid until the cache is cleared. A binary can name any
 * file, and pages get passed around, so only regular files with a source file's ending are read.
 */
const char *source_text(struct source_cache *cache, const struct source_line *line);
void source_cache_clear(struct source_cache *cache);

#endif
