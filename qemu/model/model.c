#include "qemu/model/rules/state.h"

#include <stdlib.h>
#include <string.h>

enum {
    MISPREDICT_CYCLES = 14,
    FAR_CYCLES = 30,
    SHORT_SKID = 8,
    LONG_SKID = 64,
    /* Far enough apart that a second try at the same measurement is left in peace. */
    LEAST_QUIET_WINDOWS = 12,
    EARLY_BONNELL_SIGNATURE = 0x106C2,
};

bool model_list(enum model_list list, size_t index, struct model_listing *listing)
{
    if (list == MODEL_CPUS && index < model_part_count)
        *listing = (struct model_listing){model_parts[index].name, NULL, model_parts[index].description};
    else if (list == MODEL_FAULTS && index < FAULT_COUNT)
        *listing = model_faults[index];
    else if (list == MODEL_QUIRKS && index < QUIRK_COUNT)
        *listing = model_quirks[index];
    else
        return false;
    return true;
}

int model_find(enum model_list list, const char *name)
{
    struct model_listing listing;

    for (size_t index = 0; model_list(list, index, &listing); index++)
        if (strcmp(listing.name, name) == 0)
            return (int)index;
    return -1;
}

unsigned model_core_count(const char *cpu)
{
    const int index = model_find(MODEL_CPUS, cpu);

    if (index < 0)
        return 0;
    return model_parts[index].second_core ? 2 : 1;
}

/* SplitMix64. */
unsigned model_random_below(struct model *model, unsigned limit)
{
    uint64_t value = model->random += UINT64_C(0x9E3779B97F4A7C15);

    value = (value ^ (value >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    value = (value ^ (value >> 27)) * UINT64_C(0x94D049BB133111EB);
    return (unsigned)((value ^ (value >> 31)) % limit);
}

static bool switch_on(enum model_list list, const char *const *names, bool *switches)
{
    for (; names && *names; names++) {
        const int index = model_find(list, *names);

        if (index < 0)
            return false;
        switches[index] = true;
    }
    return true;
}

static void apply_quirks_to_part(struct model *model)
{
    const bool *quirks = model->quirks;
    struct part *part = &model->part;
    const bool knl = has_trait(model, TRAIT_KNL);
    const bool silvermont = has_trait(model, TRAIT_SILVERMONT);

    model->format = part->format;
    if ((knl && !quirks[QUIRK_KNL_NO_MISPREDICT_BIT]) || (silvermont && quirks[QUIRK_SILVERMONT_MISPREDICT_BIT]))
        model->format = FORMAT_FLAGS;
    if ((knl && quirks[QUIRK_KNL_WIDE_JUMP_FILTERS]) || (silvermont && quirks[QUIRK_SILVERMONT_NARROW_JUMP_FILTERS]))
        part->traits ^= TRAIT_WIDE_JUMP_FILTERS;
    if (has_trait(model, TRAIT_HASWELL) && quirks[QUIRK_HASWELL_TSX]) {
        part->id.leaf7_ebx |= LEAF7_EBX_RTM;
        part->debugctl_mask |= DEBUGCTL_RTM;
    }
    if (has_trait(model, TRAIT_BONNELL) && quirks[QUIRK_EARLY_BONNELL])
        part->id.signature = EARLY_BONNELL_SIGNATURE;
    if (quirks[QUIRK_SMI_UNFROZEN]) {
        part->traits &= ~(uint32_t)TRAIT_SMM_FREEZE;
        part->debugctl_mask &= ~(uint32_t)DEBUGCTL_FREEZE_IN_SMM;
    }
    if (quirks[QUIRK_NO_LBR_FORMAT_0])
        part->format = FORMAT_NONE;
}

struct model *model_create(const struct model_options *options)
{
    if (options->core >= model_core_count(options->cpu))
        return NULL;

    struct model *model = calloc(1, sizeof *model);

    if (!model)
        return NULL;
    if (!switch_on(MODEL_FAULTS, options->faults, model->faults) ||
        !switch_on(MODEL_QUIRKS, options->quirks, model->quirks)) {
        free(model);
        return NULL;
    }
    model->part = model_parts[model_find(MODEL_CPUS, options->cpu)];
    if (options->core > 0)
        model->part = model_parts[model_find(MODEL_CPUS, model->part.second_core)];
    apply_quirks_to_part(model);
    model_apply_hypervisor(model);
    model->random = options->seed * 2 + options->core;
    model->lbr.depth = model->part.depth;
    model->smi.windows_left = 1 + model_random_below(model, LEAST_QUIET_WINDOWS);
    model->nmi.windows_left = 1 + model_random_below(model, LEAST_QUIET_WINDOWS);
    model_pmu_reset(model);
    if (model->quirks[QUIRK_OLD_RECORDS])
        model_fill_stack(model);
    return model;
}

void model_destroy(struct model *model)
{
    free(model);
}

enum model_access model_rdmsr(struct model *model, uint32_t msr, uint64_t *value)
{
    *value = 0;

    enum model_access access = model_intercept(model, msr, NULL);

    if (access == MODEL_UNCLAIMED)
        access = model_lbr_read(model, msr, value);
    return access == MODEL_UNCLAIMED ? model_pmu_read(model, msr, value) : access;
}

enum model_access model_wrmsr(struct model *model, uint32_t msr, uint64_t value)
{
    value = model_forgive_reserved_bits(model, msr, value);

    const bool was_recording = model_lbr_is_recording(model);
    enum model_access access = model_intercept(model, msr, &value);

    if (access == MODEL_UNCLAIMED)
        access = model_lbr_write(model, msr, value);
    if (access == MODEL_UNCLAIMED)
        access = model_pmu_write(model, msr, value);
    if (!was_recording && model_lbr_is_recording(model))
        model_window_opened(model);
    return access;
}

static void schedule(struct model *model, struct disturbance *disturbance)
{
    disturbance->steps_left = 0;
    if (--disturbance->windows_left > 0)
        return;
    disturbance->windows_left = LEAST_QUIET_WINDOWS + model_random_below(model, LEAST_QUIET_WINDOWS);
    disturbance->steps_left = 1 + model_random_below(model, 4);
}

static bool strikes(struct disturbance *disturbance)
{
    return disturbance->steps_left > 0 && --disturbance->steps_left == 0;
}

void model_window_opened(struct model *model)
{
    model->lbr.first_record = true;
    model->lbr.froze = false;
    model->lbr.paused_ns = 0;
    model->lbr.last_record_cycle = model->cycle;
    if (model->quirks[QUIRK_SMI] || model->quirks[QUIRK_SMI_UNFROZEN])
        schedule(model, &model->smi);
    if (model->quirks[QUIRK_FOREIGN_NMI])
        schedule(model, &model->nmi);
    if (model->quirks[QUIRK_PENDING_TICK])
        model->signals |= 1U << MODEL_TICK;
}

void model_retire(struct model *model, const struct model_step *step)
{
    struct outcome outcome = {.cycles = 1, .mispredicted = model_predict(&model->predictor, step)};

    if (step->kind >= MODEL_FAR)
        outcome.cycles += FAR_CYCLES;
    if (outcome.mispredicted)
        outcome.cycles += MISPREDICT_CYCLES;
    model->cycle += outcome.cycles;
    outcome.inserted = model_record(model, step, outcome.mispredicted);
    model_count(model, step, &outcome);
    if (strikes(&model->smi)) {
        model->smi_count++;
        model_record_smi(model, step);
    }
    if (strikes(&model->nmi))
        model->signals |= 1U << MODEL_NMI;
}

bool model_is_watching(const struct model *model)
{
    return model_lbr_is_recording(model) || model->pmu.pmi_under_way || model->lbr.owes_pmi_record ||
           model_running_counters(model) != 0;
}

enum model_signal model_take_signal(struct model *model)
{
    if (model->signals == 0)
        return MODEL_NO_SIGNAL;

    const int signal = __builtin_ctz(model->signals);

    model->signals &= model->signals - 1;
    return (enum model_signal)signal;
}

unsigned model_ipi_delay(struct model *model)
{
    if (model->quirks[QUIRK_NO_SKID])
        return 0;
    return model_random_below(model, 1 + (model->quirks[QUIRK_LONG_SKID] ? LONG_SKID : SHORT_SKID));
}

unsigned model_interrupt_delay(struct model *model)
{
    return model->quirks[QUIRK_LATE_INTERRUPTS] ? model_random_below(model, 4) : 0;
}

enum model_rtm model_rtm(const struct model *model)
{
    if (!(model->part.id.leaf7_ebx & LEAF7_EBX_RTM))
        return MODEL_RTM_ABSENT;
    return model->quirks[QUIRK_TSX_ALWAYS_ABORTS] ? MODEL_RTM_ALWAYS_ABORTS : MODEL_RTM_WORKS;
}
