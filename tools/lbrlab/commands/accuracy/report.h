/* Prints scores to standard output. Both forms hold the same facts. */
#ifndef COMMANDS_ACCURACY_REPORT_H
#define COMMANDS_ACCURACY_REPORT_H

#include "tools/lbrlab/score/score.h"

/* `scores` is indexed by classifier; the outside one is there if `count` includes it. */
void report_as_text(const struct dataset *dataset, const struct score *scores, size_t count);
void report_as_json(const struct dataset *dataset, const struct score *scores, size_t count);

#endif
