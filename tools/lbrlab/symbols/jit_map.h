/* The list of compiled functions that a JIT writes for perf: /tmp/perf-PID.map. */
#ifndef TOOLS_SYMBOLS_JIT_MAP_H
#define TOOLS_SYMBOLS_JIT_MAP_H

#include "tools/lbrlab/symbols/store.h"

/* Its path, less the store's `symfs`; NULL if there is none that this user or root has written. */
const char *jit_map_of(const struct object_store *store, uint32_t pid);

/* Adds to the symbols of an OBJECT_JIT. The list has no times, so of functions that overlap, the last is taken. */
void object_read_jit_map(struct object_file *object);

#endif
