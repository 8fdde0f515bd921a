/* Registers that qualify events which the model does not count. Drivers probe them, so they hold what is written. */
#include "qemu/model/rules/state.h"

enum {
    MSR_OFFCORE_RESPONSE_0 = 0x1A6,
    MSR_OFFCORE_RESPONSE_1 = 0x1A7,
    MSR_LOAD_LATENCY = 0x3F6,
    MSR_FRONT_END = 0x3F7,
};

static enum model_access provide(bool exists, uint64_t *extra, uint64_t **content)
{
    *content = extra;
    return exists ? MODEL_OK : MODEL_GP;
}

enum model_access model_extra_register(struct model *model, uint32_t msr, uint64_t **content)
{
    struct pmu *pmu = &model->pmu;
    const enum event_set set = model->part.events;
    const bool has_offcore = perfmon_version(model) > 0 && set != EVENTS_CORE2;
    const bool is_atom = set == EVENTS_SILVERMONT || set == EVENTS_KNL;

    switch (msr) {
    case MSR_OFFCORE_RESPONSE_0:
        return provide(has_offcore, &pmu->offcore_response[0], content);
    case MSR_OFFCORE_RESPONSE_1:
        return provide(has_offcore && (set != EVENTS_NEHALEM || has_trait(model, TRAIT_WESTMERE)),
                       &pmu->offcore_response[1], content);
    case MSR_LOAD_LATENCY:
        return provide(has_offcore && !is_atom, &pmu->load_latency, content);
    case MSR_FRONT_END:
        return provide(perfmon_version(model) >= 4 && !is_atom && set != EVENTS_GRACEMONT, &pmu->front_end, content);
    default:
        return MODEL_UNCLAIMED;
    }
}
