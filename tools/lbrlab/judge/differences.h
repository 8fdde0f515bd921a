/* The machine-by-case table of many runs. A machine is one core in one run. */
#ifndef TOOLS_JUDGE_DIFFERENCES_H
#define TOOLS_JUDGE_DIFFERENCES_H

#include <jansson.h>

#include "tools/lbrlab/judge/report.h"

enum {
    DIFFERENCES_MAX_MACHINES = 1024,
    DIFFERENCES_MAX_ROWS = 4096,
};

/* Zero is empty. */
struct differences {
    uint32_t runs;
    bool too_large;
    json_t *machines, *rows, *words;
};

void differences_add(struct differences *differences, const struct run_report *report);

/*
 * Empties `differences` into {"machines": [{"name", "cpu", "verdict"}], "rows": [{"case", "name", "values"}]}, which
 * has the rows that differ. NULL if there are fewer than two runs to compare, or too much.
 */
json_t *differences_finish(struct differences *differences);

/* Lays that table out as lines of text. */
void differences_explain(const struct line_sink *sink, const json_t *table);

#endif
