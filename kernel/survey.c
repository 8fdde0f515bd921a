#include "kernel/survey.h"

#include "arch/borrow.h"
#include "arch/identify.h"
#include "arch/lbr.h"
#include "arch/native.h"
#include "arch/pmu.h"
#include "arch/window.h"

enum { MAX_CORE_TYPES = 8 };

/* Jobs take no argument, and a borrowed CPU sees only the image. */
static struct {
    struct image_layout image;
    const struct lbr_layout *chosen;
    struct core_evidence core;
    struct lbr *lbr;
    uint32_t core_type;
} job;

struct image_layout image_layout_of(const struct platform *platform)
{
    return (struct image_layout){
        .start = platform->image_start,
        .code_end = platform->code_end,
        .end = platform->image_end,
        .lasting_page = platform->lasting_page,
    };
}

static void read_core_type(void)
{
    const struct cpu cpu = native_cpu();

    job.core_type = identify_core_type(&cpu);
}

static bool is_new_type(uint32_t *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (types[i] == job.core_type)
            return false;
    }
    types[count] = job.core_type;
    return true;
}

/* Other cores are started only if the boot core says that the package has several types. */
static uint32_t choose_types(struct core_evidence *cores, const struct platform *platform)
{
    uint32_t types[MAX_CORE_TYPES];
    uint32_t count = 1;

    read_core_type();
    types[0] = job.core_type;
    cores[0].number = platform->boot_core;
    for (uint32_t core = 0; types[0] != 0 && core < platform->core_count && count < MAX_CORE_TYPES; core++) {
        if (core == platform->boot_core || !platform->core_enabled(core))
            continue;
        /* A core that will not start is chosen too, so that the run says so and does not pass without its type. */
        if (!platform->run_on_core(core, read_core_type))
            job.core_type = UINT32_MAX;
        if (is_new_type(types, count))
            cores[count++].number = core;
    }
    return count;
}

static uint32_t choose_all(struct core_evidence *cores, const struct platform *platform, struct text *reason)
{
    uint32_t count = 0;

    for (uint32_t core = 0; core < platform->core_count; core++) {
        if (!platform->core_enabled(core))
            continue;
        if (count == MAX_CORES) {
            text_add(reason, "core=all takes at most %u cores; choose one with core=N", MAX_CORES);
            return 0;
        }
        cores[count++].number = core;
    }
    return count;
}

uint32_t survey_choose(struct core_evidence cores[MAX_CORES], const struct platform *platform,
                       const struct options *options, struct text *reason)
{
    if (options->cores == CORES_TYPES)
        return choose_types(cores, platform);
    if (options->cores == CORES_ALL)
        return choose_all(cores, platform, reason);
    if (options->core >= platform->core_count) {
        text_add(reason, "core=%u: the firmware's cores are 0 to %u", options->core, platform->core_count - 1);
        return 0;
    }
    if (!platform->core_enabled(options->core)) {
        text_add(reason, "core=%u: the firmware has disabled that core", options->core);
        return 0;
    }
    cores[0].number = options->core;
    return 1;
}

static void probe(void)
{
    const struct lbr_probe found = lbr_probe(job.lbr, native_take_branches);

    job.core.probe = found.records ? PROBE_RECORDS : PROBE_SILENT;
    job.core.probe_control = found.control;
    job.core.stale_entries = found.stale_entries;
    job.core.fault = cpu_take_fault(job.lbr->cpu);
}

static void probe_borrowed(void)
{
    struct core_evidence *core = &job.core;
    struct cpu cpu = native_cpu();
    struct lbr_caps caps;
    struct lbr lbr;

    core->first_stub = window_stub(0);
    core->stub_size = STUB_SIZE;
    identify_capabilities(&core->identity, &cpu);
    if (caps_from_identity(&caps, &core->identity, job.chosen) != CAPS_OK)
        return;
    core->busy_counters = pmu_busy_counters(&cpu, &core->identity);
    lbr_take(&lbr, &cpu, &caps);
    job.lbr = &lbr;
    if (!trap_guard(probe))
        core->probe = PROBE_CRASHED;
    job.lbr = NULL;
    lbr_give_back(&lbr);
}

static void examine_this_core(void)
{
    const struct cpu cpu = native_cpu();
    const struct entry_state entry = borrow_read_entry_state();

    identify_by_cpuid(&job.core.identity, &cpu);
    job.core.cr0 = entry.cr0;
    job.core.cr4 = entry.cr4;
    job.core.efer = entry.efer;
    job.core.apic_base = entry.apic_base;

    const enum borrow_result result = borrow_cpu(&job.image, probe_borrowed);

    if (result != BORROW_DONE)
        job.core.probe = result == BORROW_FRED ? PROBE_FRED : PROBE_CRASHED;
}

void survey_core(struct core_evidence *core, const struct platform *platform, const struct options *options)
{
    job.image = image_layout_of(platform);
    job.chosen = options->layout;
    job.core = (struct core_evidence){.number = core->number, .required = options->require[0] != '\0'};
    if (job.chosen != NULL)
        text_set(job.core.chosen_layout, sizeof job.core.chosen_layout, "%s", job.chosen->name);
    if (!platform->run_on_core(core->number, examine_this_core))
        job.core.probe = PROBE_UNREACHABLE;
    *core = job.core;
}
