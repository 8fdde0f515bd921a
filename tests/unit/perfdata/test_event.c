/* What an event counts. */
#include <linux/perf_event.h>

#include "tests/support/unit.h"
#include "tools/lbrlab/perfdata/event.h"

TEST(an_event_is_known_by_its_code_or_its_name)
{
    enum { SMALL_CORES = 10 };
    static const struct {
        enum event_vendor vendor;
        uint32_t type;
        uint64_t config;
        const char *name;
        enum event_kind kind;
    } events[] = {
        {VENDOR_OTHER, PERF_TYPE_HARDWARE, 0, "cycles:P", EVENT_CYCLES},
        {VENDOR_INTEL, PERF_TYPE_HARDWARE, (uint64_t)SMALL_CORES << 32 | 4, "cpu_atom/branches/", EVENT_BRANCHES},
        {VENDOR_INTEL, PERF_TYPE_HARDWARE, 3, "cache-misses", EVENT_OTHER},
        {VENDOR_INTEL, PERF_TYPE_SOFTWARE, 0, "cpu-clock", EVENT_TIME},
        {VENDOR_INTEL, PERF_TYPE_TRACEPOINT, 0xc0, "sched:sched_switch", EVENT_OTHER},
        {VENDOR_INTEL, PERF_TYPE_RAW, 0xc4, "rc4", EVENT_BRANCHES},
        {VENDOR_AMD, PERF_TYPE_RAW, 0xc4, "rc4", EVENT_TAKEN_BRANCHES},
        {VENDOR_OTHER, PERF_TYPE_RAW, 0xc4, "rc4", EVENT_OTHER},
        {VENDOR_INTEL, PERF_TYPE_RAW, 0x5320c4, "r5320c4", EVENT_TAKEN_BRANCHES},
        {VENDOR_INTEL, PERF_TYPE_RAW, 0x100003c, "r100003c", EVENT_OTHER},
        {VENDOR_INTEL, PERF_TYPE_RAW, 0x4088, "br_inst_exec:taken", EVENT_TAKEN_BRANCHES},
        {VENDOR_INTEL, SMALL_CORES, 0xc0c4, "cpu_atom/BR_INST_RETIRED.NEAR_TAKEN/upp", EVENT_TAKEN_BRANCHES},
        {VENDOR_INTEL, PERF_TYPE_RAW, 0xfec4, "br_inst_retired.taken_jcc", EVENT_OTHER},
    };

    for (size_t i = 0; i < COUNT_OF(events); i++) {
        if (event_kind_of(events[i].vendor, events[i].type, events[i].config, events[i].name) != events[i].kind)
            fail_msg("row %zu, %s", i, events[i].name);
    }
}
