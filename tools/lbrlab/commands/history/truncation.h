/*
 * Finds the call stacks that have lost their outermost calls.
 *
 * A call that does not fit the LBR pushes the oldest out for good. So a full stack may have lost callers, and so may
 * one that was full earlier and has since returned from some calls. The second kind shows by where it starts: at a
 * function that other stacks of the recording show being called.
 */
#ifndef COMMANDS_HISTORY_TRUNCATION_H
#define COMMANDS_HISTORY_TRUNCATION_H

#include "tools/lbrlab/commands/history/path.h"
#include "tools/lbrlab/common/key_map.h"

struct truncation {
    size_t depth;           /* of the LBR; SIZE_MAX if it is not known, or the recording is raw */
    struct key_map callees; /* functions, and calls where there are no symbols */
};

/* Reads a call-stack recording once, unless it is raw. Clear `callees` afterwards. */
struct truncation find_truncation(struct recording *recording);

bool is_truncated(const struct truncation *truncation, const struct flow_sample *sample);

#endif
