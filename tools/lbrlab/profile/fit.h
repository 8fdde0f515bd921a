/* Tests a file that has only its name to show against the records: is there such a branch at each FROM? */
#ifndef TOOLS_PROFILE_FIT_H
#define TOOLS_PROFILE_FIT_H

#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/symbols/store.h"

/* Zero it. */
struct fit_probes {
    bool gathered;
    struct key_map by_object;
};

/* A store's `test_fit`, whose context is a struct stack_source. The first call costs one more reading of the input. */
struct code_fit fit_test(void *context, struct object_file *object);

#endif
