/* Tests the files that were matched by name alone, and so may be another version, against the records (probes.h). */
#ifndef TOOLS_PROFILE_FIT_H
#define TOOLS_PROFILE_FIT_H

#include "tools/lbrlab/profile/source.h"

/* Looks for the file of every program that has no build id, whether or not a record lies in it. */
void fit_find_files(struct stack_source *source);

/* Tests the files found so far, in one pass; with none to test, there is no pass. False if any file was dropped. */
bool fit_test_files(struct stack_source *source);

#endif
