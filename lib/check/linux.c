#include "lib/check/linux.h"

/* As intel_pmu_lbr_filter does. */
bool linux_keeps(uint32_t filter, const struct linux_branch *branch)
{
    return (filter & (branch->to_kernel ? FILTER_KERNEL : FILTER_USER)) &&
           !((filter & FILTER_CALL_STACK) && branch->zero_length) &&
           filter_keeps(filter, branch->branch_class, branch->in_transaction);
}

/* As intel_pmu_setup_hw_lbr_filter does. __intel_pmu_lbr_enable adds the freeze, except to a call stack. */
uint32_t linux_mode(uint32_t filter, const struct lbr_caps *caps)
{
    const uint32_t mapped = filter & ~(uint32_t)FILTER_ABORT_TX;
    uint32_t mode = (filter & FILTER_USER ? MODE_RING3 : 0U) | (filter & FILTER_KERNEL ? MODE_RING0 : 0U);

    for (size_t i = 0; filter_word_at(i) != NULL; i++) {
        const struct filter_word *word = filter_word_at(i);

        if (mapped & word->bit)
            mode |= caps->traits & LBR_LINUX_NEHALEM_MAP ? word->nehalem_mode : word->mode;
    }
    return mode | (caps->ring_filter ? 0U : MODE_RINGS) | (caps->type_filter ? 0U : MODE_TYPES) |
           (filter & FILTER_CALL_STACK ? 0U : MODE_FREEZE);
}
