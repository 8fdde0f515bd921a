/* What a check page shows of each attempt: its stack beside its ground truth, and its part in the matrices. */
#ifndef TOOLS_HTML_STACKS_H
#define TOOLS_HTML_STACKS_H

#include "tools/lbrlab/html/page.h"
#include "tools/lbrlab/log/reader.h"
#include "tools/lbrlab/score/score.h"

void write_stack(struct markup *page, const struct log_attempt *attempt, const struct judgement *judgement);

/* `scores` is indexed by classifier, up to the hardware. */
void score_attempt(struct score *scores, const struct lbr_caps *caps, const struct judgement *judgement);
void write_matrix(struct markup *page, const struct score *score, const char *name);

#endif
