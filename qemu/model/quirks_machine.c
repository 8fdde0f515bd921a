/* What the rest of a real machine does to a measurement: SMIs, stray interrupts, and the firmware's leavings. */
#include "qemu/model/switches.h"

#define SMRAM_BASE    UINT64_C(0x7B008000)
#define OLD_CODE_BASE UINT64_C(0xFFFFFFFF81200000)

/* The firmware counts cycles in general counter 0 and fixed counter 1. */
#define FIRMWARE_GENERAL BIT(0)
#define FIRMWARE_FIXED   BIT(FIRST_FIXED_BIT + 1)

#define LEAF7_EBX_TRACE   (UINT32_C(1) << 25)
#define TRACE_ENABLE      BIT(0)
#define MISC_FAST_STRINGS BIT(0)
#define MISC_LIMIT_CPUID  BIT(22)

enum { MSR_MISC_ENABLE = 0x1A0, MSR_TRACE_CONTROL = 0x570, LIMITED_LAST_LEAF = 2 };

enum {
    FIRST_WINDOWS = 12, /* the first strike comes in one of these */
    /* Far enough apart that one of three tries at a measurement of eight windows meets neither an SMI nor an NMI. */
    LEAST_QUIET_WINDOWS = 24,
    MOST_STEPS_BEFORE_STRIKE = 4,
    SMI_CYCLES = 20000,
    SMM_BRANCHES = 3,
    MOST_INTERRUPT_DELAY = 3,
    OLD_TOS = 3,
    FIRMWARE_EVENT_SELECT = 0x43003C,
    FIRMWARE_FIXED_FIELD = 0xF0,
    FIRMWARE_FIXED_CONTROL = 0x30,
    FIRMWARE_COUNT_STRIDE = 1000,
};

/* Drawn whether or not the quirks are on, so that turning one on does not change the skid before it strikes. */
void model_schedule_first_disturbances(struct model *model)
{
    model->smi.windows_left = 1 + rule_random(&model->state, FIRST_WINDOWS - 1);
    model->nmi.windows_left = 1 + rule_random(&model->state, FIRST_WINDOWS - 1);
}

/* Call when recording starts. */
static void schedule(struct state *state, struct disturbance *disturbance)
{
    disturbance->steps_left = 0;
    if (--disturbance->windows_left > 0)
        return;
    disturbance->windows_left = LEAST_QUIET_WINDOWS + rule_random(state, LEAST_QUIET_WINDOWS - 1);
    disturbance->steps_left = 1 + rule_random(state, MOST_STEPS_BEFORE_STRIKE - 1);
}

/* Call after each step. */
static bool strikes(struct disturbance *disturbance)
{
    return disturbance->steps_left > 0 && --disturbance->steps_left == 0;
}

static void schedule_smi(struct model *model)
{
    schedule(&model->state, &model->smi);
}

/* For a guest that counts and does not record, a reading of the first counter stands for the start of a window. */
static void schedule_smi_at_reading(struct model *model, uint32_t counter,
                                    uint64_t *value) // NOLINT(*-non-const-parameter)
{
    (void)value;
    if (counter == 0 && !pipeline_is_recording(model))
        schedule_smi(model);
}

/*
 * With FREEZE_WHILE_SMM nothing is recorded ("IA32_DEBUGCTL MSR"). Without it a legacy LBR presumably records the
 * handler's branches. An architectural one records only the RSM, with FROM equal to TO (SDM 18.1.4.1).
 */
static void take_smi(struct model *model, const struct model_step *last)
{
    struct state *state = &model->state;

    if (!strikes(&model->smi))
        return;
    state->smi_count++;
    state->cycle += SMI_CYCLES;
    if (state->lbr.debugctl & DEBUGCTL_FREEZE_IN_SMM)
        return;
    for (uint64_t count = 0; count < SMM_BRANCHES && !is_arch(state); count++) {
        const uint64_t from = SMRAM_BASE + 0x40 * count;
        const struct model_step jump = {.kind = MODEL_REL_JMP, .from = from, .to = from + 0x30, .length = 2};

        pipeline_record(model, &jump, false);
    }

    const uint64_t resume = last->kind == MODEL_PLAIN ? last->from + last->length : last->to;
    const struct model_step rsm = {.kind = MODEL_FAR,
                                   .from = is_arch(state) ? resume : SMRAM_BASE + 0x100,
                                   .to = resume,
                                   .length = 2,
                                   .from_ring = last->to_ring,
                                   .to_ring = last->to_ring};

    pipeline_record(model, &rsm, false);
}

/* "IA32_DEBUGCTL MSR" says that RSM sets the enables, and not that it restores them. */
static void enable_counters_at_rsm(struct model *model, const struct model_step *last)
{
    struct state *state = &model->state;

    (void)last;
    if (model->rsm_count != state->smi_count && (state->lbr.debugctl & DEBUGCTL_FREEZE_IN_SMM))
        state->pmu.global_control |= rule_counter_bits(state);
    model->rsm_count = state->smi_count;
}

static void without_smm_freeze(struct cpu *cpu)
{
    cpu->traits &= ~(uint32_t)TRAIT_SMM_FREEZE;
    cpu->debugctl_mask &= ~(uint32_t)DEBUGCTL_FREEZE_IN_SMM;
}

static void schedule_nmi(struct model *model)
{
    schedule(&model->state, &model->nmi);
}

static void raise_nmi(struct model *model, const struct model_step *last)
{
    (void)last;
    if (strikes(&model->nmi))
        raise_signal(&model->state, MODEL_NMI);
}

static void raise_tick(struct model *model)
{
    raise_signal(&model->state, MODEL_TICK);
}

static void with_late_interrupts(struct cpu *cpu)
{
    cpu->most_interrupt_delay = MOST_INTERRUPT_DELAY;
}

/* An architectural stack survives a warm reset (SDM 18.2), and nothing says that a legacy one does not. */
static void fill_stack(struct model *model)
{
    struct lbr *lbr = &model->state.lbr;

    for (uint64_t count = 0; lbr->depth > 0 && count < lbr->depth + OLD_TOS; count++) {
        const uint64_t from = OLD_CODE_BASE + 0x100 * count;
        const struct model_step step = {.kind = MODEL_COND, .from = from, .to = from + 0x80};

        pipeline_insert(model, &step, count % 3 == 0);
    }
    lbr->last_exception = lbr->last_branch;
}

/* They are the firmware's until the guest programs them otherwise. */
static uint64_t firmware_counters(const struct pmu *pmu)
{
    return (pmu->select[0] == FIRMWARE_EVENT_SELECT ? FIRMWARE_GENERAL : 0) |
           ((pmu->fixed_control & FIRMWARE_FIXED_FIELD) == FIRMWARE_FIXED_CONTROL ? FIRMWARE_FIXED : 0);
}

static void start_firmware_counters(struct model *model)
{
    struct pmu *pmu = &model->state.pmu;

    pmu->select[0] = FIRMWARE_EVENT_SELECT;
    pmu->fixed_control = FIRMWARE_FIXED_CONTROL;
    pmu->global_control |= FIRMWARE_GENERAL | FIRMWARE_FIXED;
}

/* To count for them, the caller would have to report every step from reset on. They move when they are read instead. */
static void leave_out_firmware_counters(struct state *state)
{
    state->settings.counters &= ~firmware_counters(&state->pmu);
}

static void advance_at_rdpmc(struct model *model, uint32_t counter, uint64_t *value)
{
    struct state *state = &model->state;
    struct pmu *pmu = &state->pmu;
    const uint64_t running = firmware_counters(pmu) & pmu->global_control;

    if (counter == 0 && (running & FIRMWARE_GENERAL))
        *value = pmu->general[0] += FIRMWARE_COUNT_STRIDE;
    if (counter == (RDPMC_FIXED | 1) && (running & FIRMWARE_FIXED))
        *value = pmu->fixed[1] += FIRMWARE_COUNT_STRIDE;
}

static enum model_access advance_at_rdmsr(struct access *access)
{
    const enum model_access result = pipeline_pass_on(access);

    if (result == MODEL_OK && (reads_from(access, MSR_PMC) || reads_from(access, MSR_FULL_WIDTH_PMC)))
        advance_at_rdpmc(access->model, 0, &access->request.value);
    if (result == MODEL_OK && reads_from(access, MSR_FIXED_COUNTER + 1))
        advance_at_rdpmc(access->model, RDPMC_FIXED | 1, &access->request.value);
    return result;
}

static void choose_least_depth(struct model *model)
{
    model->state.lbr.depth = DEPTH_STEP;
    pipeline_update_settings(model);
}

static void start_trace(struct model *model)
{
    model->trace_control = TRACE_ENABLE;
}

static void show_trace(const struct model *model, uint32_t leaf, uint32_t subleaf, struct model_cpuid *registers)
{
    (void)model;
    if (leaf == 7 && subleaf == 0)
        registers->ebx |= LEAF7_EBX_TRACE;
}

static bool is_tracing(const struct branch *branch)
{
    return (branch->model->trace_control & TRACE_ENABLE) != 0;
}

/* Section 36.3.1.2 of revision 059; BDM110, in the 5th generation's specification update. DEBUGCTL is not affected. */
static enum model_access yield_to_trace(struct access *access)
{
    struct request *request = &access->request;

    if (request->msr == MSR_TRACE_CONTROL)
        return serve_bits(request, &access->model->trace_control, UINT64_MAX);
    if (!(access->model->trace_control & TRACE_ENABLE) || !rule_is_lbr_register(request->msr) ||
        request->msr == MSR_DEBUGCTL)
        return pipeline_pass_on(access);
    return has_trait(access->state, ERRATUM_BDM110) ? MODEL_GP : pipeline_answer_zero(access);
}

static bool is_intel(const struct cpu *cpu)
{
    return cpu->format != FORMAT_NONE;
}

static void set_cpuid_limit(struct model *model)
{
    model->misc_enable = MISC_FAST_STRINGS | MISC_LIMIT_CPUID;
}

static enum model_access serve_misc_enable(struct access *access)
{
    if (access->request.msr == MSR_MISC_ENABLE)
        return serve_bits(&access->request, &access->model->misc_enable, UINT64_MAX);
    return pipeline_pass_on(access);
}

/* The executor's leaf 2 is not at hand when another leaf was asked for, so these cache descriptors stand in for it. */
static void limit_cpuid(const struct model *model, uint32_t leaf, uint32_t subleaf, struct model_cpuid *registers)
{
    static const struct model_cpuid descriptors = {.eax = 0x76036301, .ebx = 0xF0B5FF, .edx = 0xC10000};
    const bool is_limited = (model->misc_enable & MISC_LIMIT_CPUID) != 0;
    const bool is_past_limit = leaf > LIMITED_LAST_LEAF && leaf < LEAF_EXTENDED && leaf != LEAF_HYPERVISOR;

    (void)subleaf;
    if (is_limited && leaf == 0)
        registers->eax = LIMITED_LAST_LEAF;
    if (leaf == LIMITED_LAST_LEAF || (is_limited && is_past_limit))
        *registers = descriptors;
}

static void stop_counters(struct state *state)
{
    state->settings.counters = 0;
}

static enum model_access refuse_status(struct access *access)
{
    return reads_from(access, MSR_GLOBAL_STATUS) ? MODEL_GP : pipeline_pass_on(access);
}

// clang-format off
const struct model_switch model_machine_quirks[] = {
    {.listing = {"smi", "haswell", "an SMI now and then, counted in MSR_SMI_COUNT; unless frozen it leaves records"},
     .started = schedule_smi, .rdpmc = schedule_smi_at_reading, .retired = take_smi},
    {.listing = {"smi-unfrozen", "haswell", "the same, on a part that does not offer the freeze in SMM"},
     .implies = "smi", .cpu = without_smm_freeze},
    {.listing = {"rsm-enables-counters", "haswell",
                 "SMIs, and with the freeze in SMM each RSM sets every enable of GLOBAL_CTRL"},
     .implies = "smi", .retired = enable_counters_at_rsm},
    {.listing = {"foreign-nmi", "haswell", "an NMI from elsewhere now and then"},
     .started = schedule_nmi, .retired = raise_nmi},
    {.listing = {"pending-tick", "haswell", "the firmware's timer interrupt is pending whenever recording starts"},
     .started = raise_tick},
    {.listing = {"late-interrupts", "haswell", "a pending interrupt is taken up to 3 instructions after STI allows it"},
     .cpu = with_late_interrupts},
    {.listing = {"shallow-depth", "alder-lake", "the firmware has left IA32_LBR_DEPTH at 8"},
     .only_if = has_arch_lbr, .reset = choose_least_depth},
    {.listing = {"old-records", "haswell", "the stack is full of records at boot, and TOS is not zero"},
     .reset = fill_stack},
    {.listing = {"busy-counter", "haswell", "the firmware is using general counter 0 and fixed counter 1"},
     .reset = start_firmware_counters, .settings = leave_out_firmware_counters, .rdpmc = advance_at_rdpmc,
     .access = advance_at_rdmsr},
    {.listing = {"trace-left-on", "skylake",
                 "the firmware has left Processor Trace on: the LBR reads zero, or on Broadwell raises #GP"},
     .only_on = {"broadwell", "skylake"}, .reset = start_trace, .cpuid = show_trace, .access = yield_to_trace,
     .when = is_tracing, .denies = IS_SEEN},
    {.listing = {"limit-cpuid", "haswell", "the firmware has set IA32_MISC_ENABLE bit 22, which hides leaves above 2"},
     .only_if = is_intel, .reset = set_cpuid_limit, .access = serve_misc_enable, .cpuid = limit_cpuid},
    {.listing = {"guest-counters-absent", "skylake", "the counters never count, and reading GLOBAL_STATUS raises #GP"},
     .only_if = has_legacy_lbr, .settings = stop_counters, .access = refuse_status},
    {.listing = {"xsaves-without-lbr", "alder-lake", "XSAVES is offered, but not for the LBR: IA32_XSS refuses bit 15"},
     .adds_traits = TRAIT_NO_LBR_COMPONENT},
    {.listing.name = NULL},
};
// clang-format on
