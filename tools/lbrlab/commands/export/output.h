/* Puts a perf.data file in place whole, or leaves the old one. */
#ifndef COMMANDS_EXPORT_OUTPUT_H
#define COMMANDS_EXPORT_OUTPUT_H

#include "tools/lbrlab/perfdata/writer.h"

/* False, after saying so, if saving would cost a file of another kind. */
bool may_save_perf_data(const char *path);

/* Returns false with errno set. A symbolic link to a file is followed. */
bool save_perf_data(const char *path, const struct export_plan *plan);

#endif
