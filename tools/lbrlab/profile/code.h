/* What the code says about a branch. */
#ifndef TOOLS_PROFILE_CODE_H
#define TOOLS_PROFILE_CODE_H

#include "lib/lbrlab.h"
#include "tools/lbrlab/symbols/object.h"

/* `from_address` and `to_address` are the run-time ones. */
enum lbrlab_class class_from_code(const struct place *from, const struct place *to, uint64_t from_address,
                                  uint64_t to_address);

#endif
