/* The copies that perf record and perf archive keep of each file, by its build id. */
#ifndef TOOLS_SYMBOLS_CACHE_H
#define TOOLS_SYMBOLS_CACHE_H

#include "tools/lbrlab/common/strings.h"
#include "tools/lbrlab/symbols/store.h"

/* The path of the object's "elf", "debug", "vdso" or "kallsyms", if that is a regular file; else NULL. */
const char *cached_file(const struct object_file *object, const char *kind);

/* The kallsyms beside each copy that perf buildid-cache --kcore has made of that kernel, the newest first. */
struct strings cached_kcore_lists(const struct object_file *kernel);

bool is_regular_file(const char *path);

#endif
