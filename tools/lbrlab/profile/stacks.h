/* More ways into a recording, for the views that do not go by branches and blocks. */
#ifndef TOOLS_PROFILE_STACKS_H
#define TOOLS_PROFILE_STACKS_H

#include "tools/lbrlab/profile/source.h"

/*
 * Shows the stacks with their raw addresses and flags, in order of time. Unless --raw was given, they have no empty
 * entries and no doubled record.
 */
void recording_visit_stacks(struct recording *recording, const struct stack_receiver *receiver, bool with_progress);

/*
 * Whether each --elf stands for a file of one of the recordings; if not, says why. recording_open sees to this itself
 * unless there are two inputs.
 */
bool recordings_use_named_files(struct recording *const *recordings, size_t count);

#endif
