#include "lib/sample/filter.h"

#define CLASS(name) (1U << LBRLAB_##name)

enum { TRANSACTION_FILTERS = FILTER_ABORT_TX | FILTER_IN_TX | FILTER_NO_TX };

/* The classes are those of Linux's filter. Far calls, jumps and returns are among them, and are far to the hardware. */
static const struct {
    uint32_t filter;
    uint32_t mode;
    uint32_t classes;
} types[] = {
    {FILTER_ANY, MODE_TYPES, UINT32_MAX},
    {FILTER_ANY_CALL, MODE_CALL | MODE_IND_CALL | MODE_FAR,
     CLASS(CALL) | CLASS(IND_CALL) | CLASS(SYSCALL) | CLASS(IRQ) | CLASS(INT)},
    {FILTER_ANY_RET, MODE_RET | MODE_FAR, CLASS(RET) | CLASS(ERET) | CLASS(SYSRET)},
    {FILTER_IND_CALL, MODE_IND_CALL, CLASS(IND_CALL)},
    {FILTER_CALL, MODE_CALL, CLASS(CALL)},
    {FILTER_COND, MODE_COND, CLASS(COND)},
    {FILTER_IND_JUMP, MODE_IND_JUMP, CLASS(IND)},
    {FILTER_ABORT_TX, MODE_FAR, CLASS(ABORT)},
    {FILTER_CALL_STACK, MODE_CALLS_ONLY, UINT32_MAX},
};

static uint32_t types_in(uint32_t filter)
{
    uint32_t named = 0;

    for (size_t i = 0; i < COUNT_OF(types); i++)
        named |= filter & types[i].filter;
    return named;
}

uint32_t filter_complete(uint32_t filter, uint32_t ring)
{
    return (filter & ~(uint32_t)(FILTER_USER | FILTER_KERNEL)) | (ring == 0 ? FILTER_KERNEL : FILTER_USER) |
           (types_in(filter) == 0 ? FILTER_ANY : 0U);
}

const char *filter_obstacle(uint32_t filter, uint32_t ring, const struct lbr_caps *caps)
{
    const uint32_t rings = filter & (FILTER_USER | FILTER_KERNEL);

    if (rings == FILTER_KERNEL && ring != 0)
        return "filter=k would leave nothing, since the benchmark runs in ring 3; add ring=0";
    if (rings == FILTER_USER && ring == 0)
        return "filter=u would leave nothing, since the benchmark runs in ring 0";
    if ((filter & FILTER_CALL_STACK) && (types_in(filter) != FILTER_CALL_STACK || (filter & TRANSACTION_FILTERS)))
        return "filter=stack is a mode of its own, and goes with no other type";
    if (caps != NULL && (filter & FILTER_CALL_STACK) && !caps->call_stack)
        return "this CPU has no call-stack mode; try filter=any_call,any_ret";
    if (caps != NULL && (filter & (FILTER_ABORT_TX | FILTER_IN_TX)) && !caps->tsx_flags)
        return "this CPU's records have no transaction flags to filter by";
    return NULL;
}

uint32_t filter_mode(uint32_t filter, const struct lbr_caps *caps)
{
    const uint32_t ring = filter & FILTER_KERNEL ? MODE_RING0 : MODE_RING3;
    uint32_t mode = (caps->ring_filter ? ring : MODE_RINGS) | (caps->type_filter ? 0U : MODE_TYPES);

    for (size_t i = 0; i < COUNT_OF(types); i++)
        mode |= filter & types[i].filter ? types[i].mode : 0;
    if (caps->traits & (LBR_SELECT_COUPLED | LBR_SELECT_MAYBE_COUPLED))
        mode |= (mode & MODE_CALL ? MODE_JUMP : 0U) | (mode & (MODE_IND_CALL | MODE_RET) ? MODE_IND_JUMP : 0U);
    return mode;
}

bool filter_accepts(uint32_t filter, const struct sample_record *record)
{
    const uint32_t transaction = filter & (FILTER_IN_TX | FILTER_NO_TX);

    if (transaction != 0 && !(transaction & (record->in_transaction ? FILTER_IN_TX : FILTER_NO_TX)))
        return false;
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if ((filter & types[i].filter) && (types[i].classes >> record->branch_class & 1))
            return true;
    }
    return false;
}
