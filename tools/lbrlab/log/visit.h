/* Turns a run's lines into records, shows them to a visitor, and finds what is missing. */
#ifndef TOOLS_LOG_VISIT_H
#define TOOLS_LOG_VISIT_H

#include "tools/lbrlab/log/lines.h"
#include "tools/lbrlab/log/reader.h"

/*
 * `run` comes with its number, first line and closing verdict. `lines` may be empty. Returns false, having visited
 * nothing, for a newer format.
 */
bool visit_run(const struct log_visitor *visitor, struct log_run *run, const struct run_lines *lines,
               struct error *error);

#endif
