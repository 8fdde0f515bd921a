/*
 * The folders that perf record writes with --threads or --kcore. Their file "data" is a perf.data. With --threads, most
 * records stand beside it in parts, "data.0" and so on, which have no header.
 */
#ifndef TOOLS_PERFDATA_PARTS_H
#define TOOLS_PERFDATA_PARTS_H

#include "tools/lbrlab/perfdata/file.h"

/* The perf.data in such a folder, or else `path` itself. It lasts. */
const char *perf_main_file(const char *path);

/* The copy of /proc/kallsyms that --kcore put beside the main file, or NULL. It lasts. */
const char *perf_saved_kallsyms(const char *path);

/* After the header, lists the file's parts and sums up its size. False if it should have parts, and has none. */
bool perf_find_parts(struct perf_file *file, struct error *error);

#endif
