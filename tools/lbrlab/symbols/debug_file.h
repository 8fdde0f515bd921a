/* Finds the separate debug file of a stripped program. */
#ifndef TOOLS_SYMBOLS_DEBUG_FILE_H
#define TOOLS_SYMBOLS_DEBUG_FILE_H

#include "tools/lbrlab/symbols/store.h"

/* Sets the object's `debug_file`, if its `file` needs one and there is one. */
void object_find_debug_file(struct object_file *object);

/* Where a distribution installs it, for the caller to free. */
char *debug_path_of_build_id(const char *root, const struct build_id *id);

#endif
