#include "qemu/model/readout.h"

#include "qemu/model/switches.h"

static struct model_branch decode(const struct state *state, const struct entry *entry)
{
    const uint64_t flags = rule_format(state) == FORMAT_TSX_FLAGS ? entry->from : entry->info;

    return (struct model_branch){.from = canonical(entry->from),
                                 .to = canonical(entry->to),
                                 .has_type = is_arch(state),
                                 .type = (uint8_t)((entry->info & RECORD_TYPE) >> RECORD_TYPE_SHIFT),
                                 .in_transaction = (flags & RECORD_IN_TRANSACTION) != 0,
                                 .abort = (flags & RECORD_ABORT) != 0};
}

size_t model_read_stack(const struct model *model, struct model_branch branches[MODEL_MOST_BRANCHES])
{
    const struct state *state = &model->state;
    size_t count = 0;

    for (uint64_t age = 0; age < state->lbr.depth; age++) {
        const struct entry *entry = &state->lbr.entries[rule_index(state, state->lbr.depth, age)];

        if (entry->from != 0 || entry->to != 0)
            branches[count++] = decode(state, entry);
    }
    return count;
}

bool model_is_skidding(const struct model *model)
{
    return model->state.pmu.pmi_under_way;
}
