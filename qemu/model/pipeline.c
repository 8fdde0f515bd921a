/* Takes steps and accesses through the rules in turn, with the hooks of switches.h between them. */
#include "qemu/model/switches.h"

static void run_stage(struct branch *branch, enum stage stage)
{
    for (size_t layer = 0; layer < branch->model->switch_count; layer++) {
        const struct model_switch *row = branch->model->switches[layer];

        if ((row->kinds != 0 && !is_among(branch->step.kind, row->kinds)) || (row->when != NULL && !row->when(branch)))
            continue;
        if (stage == DECISION)
            branch->decision = (branch->decision | row->decides) & ~row->denies;
        if (stage == RECORD)
            branch->record.flags = (branch->record.flags | row->sets_flags) & ~row->clears_flags;
        if (row->at[stage] != NULL)
            row->at[stage](branch);
    }
}

static void push(struct branch *branch, const struct entry *entry)
{
    branch->placement = rule_place(branch->state);
    branch->is_lost = false;
    run_stage(branch, PLACEMENT);
    if (branch->is_lost)
        return;
    branch->model->overwritten = *rule_oldest_entry(branch->state);
    rule_push(branch->state, entry, branch->placement);
}

static void pop(struct model *model)
{
    const struct entry newest = *rule_entry(&model->state, 0);

    rule_pop(&model->state);
    RUN_HOOKS(model, pop, &model->state, &newest);
}

static void insert(struct branch *branch, bool mispredicted)
{
    struct model *model = branch->model;

    model->records++;
    branch->record = rule_describe(branch->state, &branch->step, mispredicted);
    run_stage(branch, ADDRESSES);
    run_stage(branch, RECORD);
    rule_encode(branch->state, &branch->step, &branch->record, &branch->entries);
    run_stage(branch, ENTRIES);
    for (unsigned index = 0; index < branch->entries.count; index++)
        push(branch, &branch->entries.entry[index]);
    model->is_first_record = false;
}

void pipeline_insert(struct model *model, const struct model_step *step, bool mispredicted)
{
    insert(&(struct branch){.model = model, .state = &model->state, .step = *step}, mispredicted);
}

bool pipeline_record(struct model *model, const struct model_step *step, bool mispredicted)
{
    struct branch branch = {.model = model, .state = &model->state, .step = *step};

    run_stage(&branch, STEP);
    branch.decision = rule_decide(branch.state, &branch.step);
    run_stage(&branch, DECISION);

    const enum action action = rule_act(branch.state, &branch.step, branch.decision);

    if (action == ACTION_PUSH)
        insert(&branch, mispredicted);
    else if (action == ACTION_POP)
        pop(model);
    return action == ACTION_PUSH;
}

static void freeze(struct model *model, const struct model_step *step)
{
    const struct settings settings = model->state.settings;

    RUN_HOOKS(model, pmi, &model->state, step);
    if (model->state.settings.pmi_freezes_lbr && rule_is_recording(&model->state)) {
        model->froze = true;
        RUN_HOOKS(model, freezing, model);
    }
    rule_freeze(&model->state);
    model->state.settings = settings;
}

void model_retire(struct model *model, const struct model_step *step)
{
    struct outcome outcome = rule_execute(&model->state, step);

    outcome.inserted = step->kind != MODEL_PLAIN && pipeline_record(model, step, outcome.mispredicted);

    const struct pmi_progress pmi = rule_count(&model->state, step, &outcome);

    if (model->state.settings.freezes_at_delivery ? pmi.delivered : pmi.requested)
        freeze(model, step);
    RUN_HOOKS(model, retired, model, step);
}

enum model_access pipeline_pass_on(struct access *access)
{
    while (access->layers_left > 0) {
        const struct model_switch *layer = access->model->switches[--access->layers_left];

        if (layer->hypervisor != NULL)
            return model_hypervisor_answer(layer->hypervisor, access);
        if (layer->access != NULL)
            return layer->access(access);
    }
    if (rule_is_lbr_register(access->request.msr))
        return rule_lbr_access(access->state, &access->request);
    if (rule_is_pmu_register(access->request.msr))
        return rule_pmu_access(access->state, &access->request);
    if (access->request.msr == MSR_XSS)
        return rule_xss_access(access->state, &access->request);
    return rule_extra_access(access->state, &access->request);
}

enum model_access pipeline_answer_zero(const struct access *access)
{
    struct access probe = *access;

    probe.request.is_write = false;
    return pipeline_pass_on(&probe);
}

static struct access begin_access(struct model *model, struct request request)
{
    return (struct access){
        .model = model, .state = &model->state, .request = request, .layers_left = model->switch_count};
}

enum model_access model_rdmsr(struct model *model, uint32_t msr, uint64_t *value)
{
    struct access access = begin_access(model, (struct request){.msr = msr});
    const enum model_access result = pipeline_pass_on(&access);

    *value = access.request.value;
    return result;
}

void pipeline_update_settings(struct model *model)
{
    model->state.settings = rule_settings(&model->state);
    RUN_HOOKS(model, settings, &model->state);
}

bool pipeline_is_recording(const struct model *model)
{
    return rule_is_recording(&model->state) && !model->is_parked;
}

/* Call after anything that may have loaded a control register. */
static void follow_controls(struct model *model, bool was_recording)
{
    pipeline_update_settings(model);
    if (was_recording || !pipeline_is_recording(model))
        return;
    rule_start_recording(&model->state);
    model->is_first_record = true;
    model->froze = false;
    model->paused_ns = 0;
    RUN_HOOKS(model, started, model);
}

enum model_access model_wrmsr(struct model *model, uint32_t msr, uint64_t value)
{
    const bool was_recording = pipeline_is_recording(model);
    struct access access = begin_access(model, (struct request){.msr = msr, .is_write = true, .value = value});

    RUN_HOOKS(model, written, &access);

    const enum model_access result = pipeline_pass_on(&access);

    follow_controls(model, was_recording);
    return result;
}

size_t model_xsave_size(const struct model *model, uint64_t mask)
{
    return rule_xsave_size(&model->state, mask);
}

enum model_access model_xsaves(struct model *model, uint64_t mask, struct model_xsave_area *area)
{
    const enum model_access result = rule_xsaves(&model->state, mask, area);

    if (result == MODEL_OK && (area->compaction_bv & LBR_COMPONENT))
        RUN_HOOKS(model, saved, &model->state, area);
    return result;
}

enum model_access model_xrstors(struct model *model, uint64_t mask, const struct model_xsave_area *area)
{
    const bool was_recording = pipeline_is_recording(model);
    struct model_xsave_area copy = *area;

    RUN_HOOKS(model, restoring, &model->state, &copy);

    const enum model_access result = rule_xrstors(&model->state, mask, &copy);

    follow_controls(model, was_recording);
    return result;
}

enum model_access model_rdpmc(struct model *model, uint32_t counter, uint64_t *value)
{
    const enum model_access result = rule_rdpmc(&model->state, counter, value);

    if (result == MODEL_OK)
        RUN_HOOKS(model, rdpmc, model, counter, value);
    return result;
}

void model_cpuid(const struct model *model, uint32_t leaf, uint32_t subleaf, struct model_cpuid *registers)
{
    rule_cpuid(&model->state, leaf, subleaf, registers);
    RUN_HOOKS(model, cpuid, model, leaf, subleaf, registers);
}

void model_exit(struct model *model, enum model_exit reason)
{
    if (!pipeline_is_recording(model)) {
        RUN_HOOKS(model, stopped_exit, model, reason);
        follow_controls(model, false);
        return;
    }
    RUN_HOOKS(model, exit_for[reason], model);
    RUN_HOOKS(model, exit, model);
}

void model_pause(struct model *model, uint64_t nanoseconds)
{
    if (pipeline_is_recording(model))
        return;
    model->paused_ns += nanoseconds;
    RUN_HOOKS(model, pause, model, nanoseconds);
}

bool model_is_watching(const struct model *model)
{
    return pipeline_is_recording(model) || model->state.pmu.pmi_under_way || model->owes_pmi_record ||
           model->thaws_at_exit || rule_running_counters(&model->state) != 0;
}

enum model_signal model_take_signal(struct model *model)
{
    unsigned *signals = &model->state.signals;

    if (*signals == 0)
        return MODEL_NO_SIGNAL;

    const int signal = __builtin_ctz(*signals);

    *signals &= *signals - 1;
    return (enum model_signal)signal;
}

unsigned model_ipi_delay(struct model *model)
{
    return rule_random(&model->state, model->state.cpu.most_ipi_delay);
}

unsigned model_interrupt_delay(struct model *model)
{
    return rule_random(&model->state, model->state.cpu.most_interrupt_delay);
}

enum model_rtm model_rtm(const struct model *model)
{
    if (!has_rtm(&model->state))
        return MODEL_RTM_ABSENT;
    return has_trait(&model->state, TRAIT_RTM_ALWAYS_ABORTS) ? MODEL_RTM_ALWAYS_ABORTS : MODEL_RTM_WORKS;
}
