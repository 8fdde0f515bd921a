/* The symbols of a kernel and its modules whose files are not at hand, from a list like /proc/kallsyms. */
#ifndef TOOLS_SYMBOLS_KALLSYMS_H
#define TOOLS_SYMBOLS_KALLSYMS_H

#include "tools/lbrlab/symbols/store.h"

/*
 * Adds to the symbols of the kernel or a module, and says whether there were any. The list is read once: the one that
 * the user named, else the running kernel's if that is the recorded one, or one of perf's copies. If a kcore lies
 * beside it, that becomes the kernel's file.
 */
bool object_read_kallsyms(struct object_file *object);

void kallsyms_free(struct kallsyms *kallsyms);

#endif
