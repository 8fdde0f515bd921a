/* Looking into a model from outside, with no effect on it. */
#ifndef QEMU_MODEL_READOUT_H
#define QEMU_MODEL_READOUT_H

#include "qemu/model/model.h"

enum {
    MODEL_MOST_BRANCHES = 32,
};

struct model_branch {
    uint64_t from, to; /* plain addresses */
    bool has_type;
    uint8_t type;
    bool in_transaction, abort;
};

/* The entries that are not empty, newest first. Returns how many. */
size_t model_read_stack(const struct model *model, struct model_branch branches[MODEL_MOST_BRANCHES]);

/* Whether a counter has overflowed, and its PMI is still to come. */
bool model_is_skidding(const struct model *model);

#endif
