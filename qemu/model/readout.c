#include "qemu/model/readout.h"

#include "qemu/model/rules/state.h"

static struct model_branch decode(const struct model *model, const struct entry *entry)
{
    const uint64_t flags = model->format == FORMAT_TSX_FLAGS ? entry->from : entry->info;

    return (struct model_branch){.from = canonical(entry->from),
                                 .to = canonical(entry->to),
                                 .has_type = is_arch(model),
                                 .type = (uint8_t)((entry->info & RECORD_TYPE) >> 56),
                                 .in_transaction = (flags & RECORD_IN_TRANSACTION) != 0,
                                 .abort = (flags & RECORD_ABORT) != 0};
}

size_t model_read_stack(const struct model *model, struct model_branch branches[MODEL_MOST_BRANCHES])
{
    const struct lbr *lbr = &model->lbr;
    size_t count = 0;

    for (uint32_t age = 0; age < lbr->depth; age++) {
        const struct entry *entry = &lbr->entries[is_arch(model) ? age : (lbr->tos + lbr->depth - age) % lbr->depth];

        if (entry->from != 0 || entry->to != 0)
            branches[count++] = decode(model, entry);
    }
    return count;
}

bool model_watches_ring_0(const struct model *model)
{
    return (model_lbr_is_recording(model) && model_ring_is_recorded(model, 0)) || model->pmu.pmi_under_way ||
           model->lbr.owes_pmi_record || model_counts_ring_0(model);
}
