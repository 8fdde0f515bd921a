/* What a check page shows of the records: each attempt's stack beside its ground truth, and the confusion matrices. */
#ifndef TOOLS_HTML_STACKS_H
#define TOOLS_HTML_STACKS_H

#include "tools/lbrlab/html/page.h"
#include "tools/lbrlab/log/reader.h"
#include "tools/lbrlab/score/score.h"

void write_stack(FILE *page, const struct log_attempt *attempt, const struct judgement *judgement);

void write_matrix(FILE *page, const struct score *score);

#endif
