/* The event on which samples were taken, whether they come from a perf.data or from a log. */
#ifndef TOOLS_PERFDATA_EVENT_H
#define TOOLS_PERFDATA_EVENT_H

#include "lib/sample/sample.h"

/* What a period counts. */
enum event_kind {
    EVENT_OTHER,
    EVENT_CYCLES, /* of the core, as in a record */
    EVENT_TIME,   /* ticks of a clock with a fixed rate */
    EVENT_INSTRUCTIONS,
    EVENT_BRANCHES, /* taken or not */
    EVENT_TAKEN_BRANCHES,
    EVENT_MISPREDICTS, /* likewise */
};

/* Whose meanings raw event codes have. */
enum event_vendor {
    VENDOR_INTEL,
    VENDOR_AMD,
    VENDOR_OTHER,
};

struct sampled_event {
    const char *name; /* untrusted; empty if it is not known */
    enum event_kind kind;
    uint32_t filter; /* enum branch_filter; it always names some type of branch */
    uint64_t stacks; /* of a perf.data: how many samples of this event have one */
};

/* `type` and `config` are those of a perf_event_attr. */
enum event_kind event_kind_of(enum event_vendor vendor, uint32_t type, uint64_t config, const char *name);

/* The filter that an attribute's branch_sample_type stands for. */
uint32_t event_filter_of(uint64_t branch_sample_type);

/* Whether such a filter keeps every taken branch of its rings, so that two neighbouring records make a block. */
bool filter_keeps_every_branch(uint32_t filter);

/* It points into the session. */
struct sampled_event event_of_session(const struct sample_session *session);

#endif
