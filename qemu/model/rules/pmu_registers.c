/* Reads and writes of the performance counters and their controls. */
#include "qemu/model/rules/state.h"

enum {
    MSR_SMI_COUNT = 0x34,
    MSR_PMC = 0xC1,
    MSR_EVENT_SELECT = 0x186,
    MSR_FIXED_COUNTER = 0x309,
    MSR_PERF_CAPABILITIES = 0x345,
    MSR_FIXED_CONTROL = 0x38D,
    MSR_GLOBAL_STATUS = 0x38E,
    MSR_GLOBAL_CONTROL = 0x38F,
    MSR_STATUS_RESET = 0x390,
    MSR_STATUS_SET = 0x391,
    MSR_FULL_WIDTH_PMC = 0x4C1,
    RDPMC_FIXED = 1 << 30,
    FIRMWARE_COUNT_STRIDE = 1000,
};

static unsigned general_count(const struct model *model)
{
    return (model->part.id.perfmon[0] >> 8 & 0xFF) + (has_trait(model, TRAIT_UNLISTED_COUNTERS) ? 2 : 0);
}

static unsigned fixed_count(const struct model *model)
{
    return (model->part.id.perfmon[3] & 0x1F) + (has_trait(model, TRAIT_UNLISTED_COUNTERS) ? 1 : 0);
}

uint64_t model_general_mask(const struct model *model)
{
    return BIT(model->part.id.perfmon[0] >> 16 & 0x3F) - 1;
}

uint64_t model_fixed_mask(const struct model *model)
{
    return BIT(model->part.id.perfmon[3] >> 5 & 0x3F) - 1;
}

static uint64_t counter_bits(const struct model *model)
{
    return (BIT(general_count(model)) - 1) | (BIT(fixed_count(model)) - 1) << 32;
}

/* Top-down metrics are neither modelled nor announced, but on a hybrid P-core Linux enables them without asking. */
static uint64_t metrics_bit(const struct model *model)
{
    return has_trait(model, TRAIT_UNLISTED_COUNTERS) ? BIT(48) : 0;
}

void model_pmu_reset(struct model *model)
{
    struct pmu *pmu = &model->pmu;

    pmu->global_control = BIT(general_count(model)) - 1;
    if (model->quirks[QUIRK_BUSY_COUNTER]) {
        pmu->select[0] = FIRMWARE_EVENT_SELECT;
        pmu->fixed_control = FIRMWARE_FIXED_CONTROL;
        pmu->global_control |= model_firmware_counters(model);
    }
}

static bool is_in(uint32_t msr, uint32_t base, unsigned count)
{
    return msr - base < count;
}

bool model_is_pmu_register(uint32_t msr)
{
    return is_in(msr, MSR_PMC, MAX_GENERAL_COUNTERS) || is_in(msr, MSR_FULL_WIDTH_PMC, MAX_GENERAL_COUNTERS) ||
           is_in(msr, MSR_EVENT_SELECT, MAX_GENERAL_COUNTERS) || is_in(msr, MSR_FIXED_COUNTER, MAX_FIXED_COUNTERS) ||
           is_in(msr, MSR_FIXED_CONTROL, MSR_STATUS_SET - MSR_FIXED_CONTROL + 1) || msr == MSR_PERF_CAPABILITIES ||
           msr == MSR_SMI_COUNT;
}

static bool is_full_width_pmc(const struct model *model, uint32_t msr)
{
    return has_trait(model, TRAIT_FULL_WIDTH_WRITES) && is_in(msr, MSR_FULL_WIDTH_PMC, general_count(model));
}

enum model_access model_rdpmc(struct model *model, uint32_t counter, uint64_t *value)
{
    struct pmu *pmu = &model->pmu;
    const bool fixed = (counter & RDPMC_FIXED) != 0;
    const uint32_t index = counter & ~(uint32_t)RDPMC_FIXED;

    *value = 0;
    if (index >= (fixed ? fixed_count(model) : general_count(model)))
        return MODEL_GP;

    uint64_t *count = fixed ? &pmu->fixed[index] : &pmu->general[index];

    /* Nobody watches the guest for the firmware's sake, so its counters move when they are looked at. */
    if (model_firmware_counters(model) & pmu->global_control & BIT(fixed ? 32 + index : index))
        *count += FIRMWARE_COUNT_STRIDE;
    *value = *count;
    return MODEL_OK;
}

static uint64_t capabilities(const struct model *model)
{
    return model->part.format | (has_trait(model, TRAIT_SMM_FREEZE) ? BIT(12) : 0) |
           (has_trait(model, TRAIT_FULL_WIDTH_WRITES) ? BIT(13) : 0);
}

static enum model_access read_extra(struct model *model, uint32_t msr, uint64_t *value)
{
    uint64_t *content = NULL;
    const enum model_access access = model_extra_register(model, msr, &content);

    if (access == MODEL_OK)
        *value = *content;
    return access;
}

static enum model_access write_extra(struct model *model, uint32_t msr, uint64_t value)
{
    uint64_t *content = NULL;
    const enum model_access access = model_extra_register(model, msr, &content);

    if (access == MODEL_OK)
        *content = value;
    return access;
}

enum model_access model_pmu_read(struct model *model, uint32_t msr, uint64_t *value)
{
    const struct pmu *pmu = &model->pmu;

    if (!model_is_pmu_register(msr))
        return read_extra(model, msr, value);
    if (perfmon_version(model) == 0)
        return MODEL_GP;
    if (is_in(msr, MSR_PMC, MAX_GENERAL_COUNTERS))
        return model_rdpmc(model, msr - MSR_PMC, value);
    if (is_full_width_pmc(model, msr))
        return model_rdpmc(model, msr - MSR_FULL_WIDTH_PMC, value);
    if (is_in(msr, MSR_FIXED_COUNTER, MAX_FIXED_COUNTERS))
        return model_rdpmc(model, RDPMC_FIXED | (msr - MSR_FIXED_COUNTER), value);
    if (is_in(msr, MSR_EVENT_SELECT, general_count(model)))
        *value = pmu->select[msr - MSR_EVENT_SELECT];
    else if (msr == MSR_FIXED_CONTROL)
        *value = pmu->fixed_control;
    else if (msr == MSR_GLOBAL_STATUS)
        *value = pmu->global_status;
    else if (msr == MSR_GLOBAL_CONTROL)
        *value = pmu->global_control;
    else if (msr == MSR_PERF_CAPABILITIES)
        *value = capabilities(model);
    else if (msr == MSR_SMI_COUNT && has_trait(model, TRAIT_SMI_COUNT))
        *value = model->smi_count;
    else if (msr != MSR_STATUS_RESET && !(msr == MSR_STATUS_SET && perfmon_version(model) >= 4))
        return MODEL_GP;
    return MODEL_OK;
}

static uint64_t event_select_bits(const struct model *model, uint32_t counter)
{
    uint64_t bits = UINT32_MAX;

    if (perfmon_version(model) < 3)
        bits &= ~BIT(21);
    if (has_trait(model, TRAIT_SKYLAKE))
        bits &= ~BIT(19);
    if (model_rtm(model) != MODEL_RTM_ABSENT)
        bits |= BIT(32) | (counter == 2 ? BIT(33) : 0);
    if (counter < LOGGED_COUNTERS && (model->part.id.arch_lbr[2] & BIT(16 + counter)))
        bits |= BIT(35);
    return bits;
}

static uint64_t status_bits(const struct model *model)
{
    uint64_t bits = counter_bits(model) | metrics_bit(model) | BIT(62) | BIT(63);

    if (perfmon_version(model) >= 3)
        bits |= BIT(61);
    if (perfmon_version(model) >= 4)
        bits |= BIT(55) | STATUS_LBR_FROZEN | STATUS_COUNTERS_FROZEN | BIT(60);
    return bits;
}

static enum model_access store(uint64_t *content, uint64_t value, uint64_t allowed)
{
    if (value & ~allowed)
        return MODEL_GP;
    *content = value;
    return MODEL_OK;
}

static enum model_access write_status(struct model *model, uint32_t msr, uint64_t value)
{
    if ((value & ~status_bits(model)) || (msr == MSR_STATUS_SET && perfmon_version(model) < 4))
        return MODEL_GP;
    if (msr == MSR_STATUS_SET)
        model->pmu.global_status |= value;
    else
        model->pmu.global_status &= ~value | (model->faults[FAULT_STUCK_FREEZE] ? STATUS_LBR_FROZEN : 0);
    return MODEL_OK;
}

enum model_access model_pmu_write(struct model *model, uint32_t msr, uint64_t value)
{
    struct pmu *pmu = &model->pmu;
    const uint64_t width = model_general_mask(model);

    if (!model_is_pmu_register(msr))
        return write_extra(model, msr, value);
    if (perfmon_version(model) == 0)
        return MODEL_GP;
    if (is_in(msr, MSR_PMC, general_count(model))) {
        const uint64_t extended = value & BIT(31) ? value | ~(BIT(32) - 1) : value & UINT32_MAX;

        return store(&pmu->general[msr - MSR_PMC], extended & width, width);
    }
    if (is_full_width_pmc(model, msr))
        return store(&pmu->general[msr - MSR_FULL_WIDTH_PMC], value, width);
    if (is_in(msr, MSR_FIXED_COUNTER, fixed_count(model)))
        return store(&pmu->fixed[msr - MSR_FIXED_COUNTER], value, model_fixed_mask(model));
    if (is_in(msr, MSR_EVENT_SELECT, general_count(model))) {
        const uint32_t counter = msr - MSR_EVENT_SELECT;

        return store(&pmu->select[counter], value, event_select_bits(model, counter));
    }
    if (msr == MSR_FIXED_CONTROL)
        return store(&pmu->fixed_control, value, BIT(4 * fixed_count(model)) - 1);
    if (msr == MSR_GLOBAL_CONTROL)
        return store(&pmu->global_control, value, counter_bits(model) | metrics_bit(model));
    if (msr == MSR_STATUS_RESET || msr == MSR_STATUS_SET)
        return write_status(model, msr, value);
    return MODEL_GP;
}
