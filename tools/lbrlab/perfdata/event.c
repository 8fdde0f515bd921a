#include "tools/lbrlab/perfdata/event.h"

#include <ctype.h>
#include <linux/perf_event.h>
#include <string.h>

#include "lib/lbr/perf_filter.h"

enum {
    FILTER_TYPES = FILTER_ANY | FILTER_ANY_CALL | FILTER_ANY_RET | FILTER_IND_CALL | FILTER_ABORT_TX | FILTER_IN_TX |
                   FILTER_NO_TX | FILTER_COND | FILTER_CALL_STACK | FILTER_IND_JUMP | FILTER_CALL,
    /* Of IA32_PERFEVTSELx: the ring, interrupt and enable bits, which some users leave in a raw code. */
    CONTROL_BITS = 0x530000,
};

/* On a hybrid CPU, the upper half of the config names the PMU. */
static enum event_kind kind_of_generic(uint64_t config)
{
    static const enum event_kind kinds[] = {
        [PERF_COUNT_HW_CPU_CYCLES] = EVENT_CYCLES,
        [PERF_COUNT_HW_INSTRUCTIONS] = EVENT_INSTRUCTIONS,
        [PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = EVENT_BRANCHES,
        [PERF_COUNT_HW_BRANCH_MISSES] = EVENT_MISPREDICTS,
        [PERF_COUNT_HW_BUS_CYCLES] = EVENT_TIME,
        [PERF_COUNT_HW_REF_CPU_CYCLES] = EVENT_TIME,
    };

    return (uint32_t)config < COUNT_OF(kinds) ? kinds[(uint32_t)config] : EVENT_OTHER;
}

static enum event_kind kind_of_code(enum event_vendor vendor, uint64_t code)
{
    static const struct {
        enum event_vendor vendor;
        uint16_t code;
        enum event_kind kind;
    } codes[] = {
        {VENDOR_INTEL, 0x003c, EVENT_CYCLES},       {VENDOR_INTEL, 0x013c, EVENT_TIME},
        {VENDOR_INTEL, 0x0300, EVENT_TIME},         {VENDOR_INTEL, 0x00c0, EVENT_INSTRUCTIONS},
        {VENDOR_INTEL, 0x01c0, EVENT_INSTRUCTIONS}, {VENDOR_INTEL, 0x0100, EVENT_INSTRUCTIONS},
        {VENDOR_INTEL, 0x00c4, EVENT_BRANCHES},     {VENDOR_INTEL, 0x20c4, EVENT_TAKEN_BRANCHES},
        {VENDOR_INTEL, 0x00c5, EVENT_MISPREDICTS},  {VENDOR_AMD, 0x0076, EVENT_CYCLES},
        {VENDOR_AMD, 0x00c0, EVENT_INSTRUCTIONS},   {VENDOR_AMD, 0x00c2, EVENT_BRANCHES},
        {VENDOR_AMD, 0x00c3, EVENT_MISPREDICTS},    {VENDOR_AMD, 0x00c4, EVENT_TAKEN_BRANCHES},
    };

    for (size_t i = 0; i < COUNT_OF(codes); i++) {
        if (codes[i].vendor == vendor && codes[i].code == (code & ~(uint64_t)CONTROL_BITS))
            return codes[i].kind;
    }
    return EVENT_OTHER;
}

/* As perf writes it, a name may stand between a PMU and modifiers, and libpfm puts a colon where Intel has a dot. */
static bool has_name(const char *text, const char *event, const char *unit_mask)
{
    const char *found = strcasestr(text, event);
    const char *rest = found != NULL ? found + strlen(event) : "";
    const size_t length = strlen(unit_mask);

    return (*rest == '.' || *rest == ':') && strncasecmp(rest + 1, unit_mask, length) == 0 && rest[1 + length] != '_' &&
           !isalnum((unsigned char)rest[1 + length]);
}

/* For the events whose codes differ from one CPU to the next. */
static enum event_kind kind_of_name(const char *name)
{
    static const struct {
        const char *event, *unit_mask;
        enum event_kind kind;
    } names[] = {
        {"br_inst_retired", "near_taken", EVENT_TAKEN_BRANCHES},
        {"br_inst_retired", "taken", EVENT_TAKEN_BRANCHES},
        {"br_inst_retired", "all_taken_branches", EVENT_TAKEN_BRANCHES},
        {"br_inst_exec", "taken", EVENT_TAKEN_BRANCHES},
        {"br_inst_retired", "all_branches", EVENT_BRANCHES},
        {"br_inst_retired", "all_branches_pebs", EVENT_BRANCHES},
        {"br_misp_retired", "all_branches", EVENT_MISPREDICTS},
        {"br_misp_retired", "all_branches_pebs", EVENT_MISPREDICTS},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (has_name(name, names[i].event, names[i].unit_mask))
            return names[i].kind;
    }
    return EVENT_OTHER;
}

enum event_kind event_kind_of(enum event_vendor vendor, uint32_t type, uint64_t config, const char *name)
{
    if (type == PERF_TYPE_HARDWARE)
        return kind_of_generic(config);
    if (type == PERF_TYPE_SOFTWARE)
        return config == PERF_COUNT_SW_CPU_CLOCK || config == PERF_COUNT_SW_TASK_CLOCK ? EVENT_TIME : EVENT_OTHER;
    /* The small cores of a hybrid CPU have a PMU with a number of its own. */
    if (type != PERF_TYPE_RAW && type < PERF_TYPE_MAX)
        return EVENT_OTHER;
    return kind_of_name(name) != EVENT_OTHER ? kind_of_name(name) : kind_of_code(vendor, config);
}

/* The kernel records nothing unless a type is named. So such stacks were made from a trace, which has every branch. */
uint32_t event_filter_of(uint64_t branch_sample_type)
{
    return (uint32_t)branch_sample_type | (branch_sample_type & FILTER_TYPES ? 0 : FILTER_ANY);
}

/* One of in_tx and no_tx without the other narrows even "any". */
bool filter_keeps_every_branch(uint32_t filter)
{
    return filter & FILTER_ANY && !(filter & FILTER_CALL_STACK) && !(filter & FILTER_IN_TX) == !(filter & FILTER_NO_TX);
}

struct sampled_event event_of_session(const struct sample_session *session)
{
    return (struct sampled_event){
        .name = session->event,
        .kind = event_kind_of(VENDOR_INTEL, PERF_TYPE_RAW, session->event_select, session->event),
        .filter = session->filter,
    };
}
