#include "tools/media-options/cpus.h"

#include <sched.h>
#include <unistd.h>

#include "arch/identify.h"
#include "arch/native.h"
#include "kernel/survey.h"
#include "lib/events/catalog.h"

bool cpus_check_any_machine(const struct options *options, struct text *reason)
{
    char names[MAX_EVENTS][EVENT_NAME_SIZE];

    for (uint32_t i = 0, count = options_events(names, options); i < count; i++) {
        if (!catalog_knows(image_events, names[i]))
            return REFUSE(reason, "no CPU in the image's tables has an event '%s'; " CATALOG_ADVICE, names[i]);
    }
    return true;
}

static bool is_in_sysfs(uint32_t core)
{
    char path[64];

    text_set(path, sizeof path, "/sys/devices/system/cpu/cpu%u", core);
    return access(path, F_OK) == 0;
}

/* Linux also keeps numbers for the CPUs that the firmware lists as disabled. A chroot without sysfs cannot tell. */
static bool is_present(uint32_t core)
{
    return is_in_sysfs(core) || !is_in_sysfs(0);
}

/* False if that CPU is offline or out of bounds to this process, or if it shows no counters, as under Xen. */
static bool identify_counters(struct cpu_identity *identity, uint32_t core)
{
    const struct cpu cpu = native_cpu();
    cpu_set_t only_that;

    CPU_ZERO(&only_that);
    CPU_SET(core, &only_that);
    if (sched_setaffinity(0, sizeof only_that, &only_that) != 0)
        return false;
    identify_by_cpuid(identity, &cpu);
    return identity->perfmon.eax != 0;
}

static bool has_events(const struct cpu_identity *identity, const struct options *options, struct text *reason)
{
    char names[MAX_EVENTS][EVENT_NAME_SIZE];
    uint64_t select = 0;

    for (uint32_t i = 0, count = options_events(names, options); i < count; i++) {
        if (!catalog_find(&select, image_events, identity, names[i], reason))
            return false;
    }
    return true;
}

/* Whether any of the first `core_count` cores has the events. */
static bool check_events(const struct options *options, uint32_t core_count, struct text *reason)
{
    struct text refusal = LOCAL_TEXT(TEXT_LINE_SIZE);

    for (uint32_t core = 0; core < core_count; core++) {
        struct cpu_identity identity;

        if (!identify_counters(&identity, core))
            continue;
        refusal.length = 0;
        if (has_events(&identity, options, &refusal))
            return true;
    }
    return refusal.length != 0 ? REFUSE(reason, "%s", refusal.data) : cpus_check_any_machine(options, reason);
}

bool cpus_check_this_machine(const struct options *options, struct text *reason)
{
    static struct core_evidence cores[MAX_CORES];
    const struct platform platform = {
        .core_count = (uint32_t)sysconf(_SC_NPROCESSORS_CONF),
        .core_enabled = is_present,
    };

    if (options->core.choice != CORES_TYPES && survey_choose(cores, &platform, options, reason) == 0)
        return false;
    /* The boot core is Linux's first. The firmware may number the others differently, so core=N may be of any type. */
    return !runs_benchmarks(options->command) ||
           check_events(options, options->core.choice == CORES_ONE ? platform.core_count : 1, reason);
}
