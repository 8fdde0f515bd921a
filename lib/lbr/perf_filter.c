#include "lib/lbr/perf_filter.h"

#define CLASS(name) (1U << LBRLAB_##name)

/*
 * From Linux 6.1: the classes are those of intel_pmu_setup_sw_lbr_filter, and the modes those of hsw_lbr_sel_map and
 * nhm_lbr_sel_map. Far calls, jumps and returns have the class of their near kin, but are far to the hardware.
 */
static const struct filter_word words[] = {
    {.word = "any", .bit = FILTER_ANY, .classes = UINT32_MAX, .mode = MODE_TYPES, .nehalem_mode = MODE_TYPES},
    {.word = "any_call",
     .bit = FILTER_ANY_CALL,
     .classes = CLASS(CALL) | CLASS(IND_CALL) | CLASS(SYSCALL) | CLASS(IRQ) | CLASS(INT),
     .mode = MODE_CALL | MODE_IND_CALL | MODE_FAR,
     .nehalem_mode = MODE_CALL | MODE_IND_CALL | MODE_FAR | MODE_JUMP | MODE_IND_JUMP},
    {.word = "any_ret",
     .bit = FILTER_ANY_RET,
     .classes = CLASS(RET) | CLASS(ERET) | CLASS(SYSRET),
     .mode = MODE_RET | MODE_FAR,
     .nehalem_mode = MODE_RET | MODE_FAR | MODE_JUMP | MODE_IND_JUMP},
    {.word = "ind_call",
     .bit = FILTER_IND_CALL,
     .classes = CLASS(IND_CALL),
     .mode = MODE_IND_CALL,
     .nehalem_mode = MODE_IND_CALL | MODE_IND_JUMP},
    {.word = "call", .bit = FILTER_CALL, .classes = CLASS(CALL), .mode = MODE_CALL},
    {.word = "cond", .bit = FILTER_COND, .classes = CLASS(COND), .mode = MODE_COND, .nehalem_mode = MODE_COND},
    {.word = "ind_jmp",
     .bit = FILTER_IND_JUMP,
     .classes = CLASS(IND),
     .mode = MODE_IND_JUMP,
     .nehalem_mode = MODE_IND_JUMP},
    {.word = "stack",
     .bit = FILTER_CALL_STACK,
     .classes = CLASS(CALL) | CLASS(IND_CALL) | CLASS(RET),
     .mode = MODE_CALLS_ONLY},
    /* Linux's maps lack this one, so it records nothing for it. */
    {.word = "abort_tx", .bit = FILTER_ABORT_TX, .classes = CLASS(ABORT), .mode = MODE_FAR},
    {.word = "in_tx", .bit = FILTER_IN_TX},
    {.word = "no_tx", .bit = FILTER_NO_TX},
    {.word = "u", .bit = FILTER_USER},
    {.word = "k", .bit = FILTER_KERNEL},
    {.word = "save_type"},
    {.word = "hw_index"},
    {.word = "call_stack", .bit = FILTER_CALL_STACK}, /* another name for `stack` */
};

const struct filter_word *filter_word_at(size_t index)
{
    return index < COUNT_OF(words) ? &words[index] : NULL;
}

void filter_add_words(struct text *text, uint32_t filter)
{
    const char *separator = "";

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (filter & words[i].bit) {
            text_add(text, "%s%s", separator, words[i].word);
            filter &= ~words[i].bit;
            separator = ",";
        }
    }
}

bool filter_keeps(uint32_t filter, enum lbrlab_class branch_class, bool in_transaction)
{
    const uint32_t transaction = filter & (FILTER_IN_TX | FILTER_NO_TX);

    if (transaction != 0 && !(transaction & (in_transaction ? FILTER_IN_TX : FILTER_NO_TX)))
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if ((filter & words[i].bit) && (words[i].classes >> branch_class & 1))
            return true;
    }
    return false;
}
