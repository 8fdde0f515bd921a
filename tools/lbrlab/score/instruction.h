#ifndef TOOLS_SCORE_INSTRUCTION_H
#define TOOLS_SCORE_INSTRUCTION_H

#include "tools/lbrlab/score/dataset.h"

/* The instruction at an entry's FROM, for people. */
struct instruction_text {
    char bytes[2 * MAX_INSTRUCTION_SIZE + 1];
    char assembly[96]; /* in Intel syntax, or why there is none */
};

struct instruction_text describe_instruction(const struct labelled_record *entry);

#endif
