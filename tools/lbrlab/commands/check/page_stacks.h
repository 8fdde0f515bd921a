/* What a check page shows of each attempt: its stack beside its ground truth, and its part in the matrices. */
#ifndef COMMANDS_CHECK_PAGE_STACKS_H
#define COMMANDS_CHECK_PAGE_STACKS_H

#include "tools/lbrlab/commands/accuracy/score.h"
#include "tools/lbrlab/html/page.h"
#include "tools/lbrlab/log/reader.h"

void write_stack(struct markup *page, const struct log_attempt *attempt, const struct judgement *judgement);

/* `scores` is indexed by contender, up to the hardware. */
void score_attempt(struct score *scores, const struct lbr_caps *caps, const struct judgement *judgement);
void write_matrix(struct markup *page, const struct score *score, const char *name);

#endif
