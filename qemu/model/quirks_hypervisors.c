/*
 * Hypervisors, which stand between the guest and the CPU: what each hides from CPUID, and which accesses it answers
 * itself. This is also the one way to withhold the LBR. The named ones follow the source of KVM in Linux 6.1, of Xen
 * and of QEMU.
 */
#include "qemu/model/switches.h"

#define KVM "KVMKVMKVM\0\0"
#define XEN "XenVMMXenVMM"
#define TCG "TCGTCGTCGTCG"

#define LBR_AND_BTF (DEBUGCTL_LBR | DEBUGCTL_BTF)

/* What an access to a group of registers comes to. */
enum answer {
    ANSWER_PASS_ON,
    ANSWER_GP,
    ANSWER_ZERO,                /* reads give zero, and writes are dropped */
    ANSWER_READ_ONLY_ZERO,      /* reads give zero, and writes raise #GP */
    ANSWER_ZERO_IF_PRESENT,     /* ANSWER_ZERO for the registers that the CPU has, and #GP for the others */
    ANSWER_ZERO_UNTIL_RECORDED, /* the same until DEBUGCTL.LBR is first set, and then ANSWER_PASS_ON */
};

struct hypervisor {
    const char *signature;    /* NULL if it does not show itself, and leaves the CPU's other features alone */
    unsigned perfmon_version; /* the most that one with a signature offers */
    bool hides_format;
    bool needs_call_stack;  /* it hides the format on a CPU without that mode: vmx_get_perf_capabilities() */
    uint32_t debugctl_mask; /* other bits raise #GP, if `debugctl` passes the write on */
    enum answer debugctl;
    enum answer stack; /* the entries, and every other LBR register but LER's FROM and TO */
    enum answer ler;
    enum answer pmu;
    enum model_access (*pass_on)(struct access *access); /* in place of pipeline_pass_on(), if there is an LBR */
};

/* Without an LBR there is nothing to freeze. */
static uint32_t accepted_debugctl(const struct hypervisor *hypervisor, const struct cpu *cpu)
{
    return hypervisor->debugctl_mask & ~(uint32_t)(cpu->format == FORMAT_NONE ? DEBUGCTL_FREEZE_LBR : 0);
}

static void limit_perfmon(struct cpu *cpu, unsigned version)
{
    if (version == 0) {
        cpu->perfmon_leaf = (struct model_cpuid){0};
        cpu->leaf1_ecx &= ~LEAF1_ECX_PDCM;
    } else if (perfmon_version(cpu) > version) {
        cpu->perfmon_leaf.eax = (cpu->perfmon_leaf.eax & ~UINT32_C(0xFF)) | version;
        cpu->perfmon_leaf.ecx = 0;
    }
}

void model_hypervisor_describe(const struct hypervisor *hypervisor, struct cpu *cpu)
{
    if (hypervisor->hides_format || (hypervisor->needs_call_stack && !(cpu->select_mask & LBR_SELECT_CALL_STACK)))
        cpu->format = FORMAT_NONE;
    if (hypervisor->signature == NULL)
        return;
    /* Under another's signature, the brand is what tells that the CPU is a model. */
    cpu->hypervisor = hypervisor->signature;
    model_say_so_in_brand(cpu);
    /* None of them offers the architectural LBR, or the freeze in SMM. */
    if (cpu->format == FORMAT_ARCH)
        cpu->format = FORMAT_NONE;
    cpu->leaf7_edx &= ~LEAF7_EDX_ARCH_LBR;
    cpu->lbr_leaf = (struct model_cpuid){0};
    cpu->traits &= ~(uint32_t)TRAIT_SMM_FREEZE;
    cpu->debugctl_mask = accepted_debugctl(hypervisor, cpu);
    limit_perfmon(cpu, hypervisor->perfmon_version);
}

static enum answer answer_for_debugctl(const struct hypervisor *hypervisor, struct access *access)
{
    const struct cpu *cpu = &access->state->cpu;

    if (hypervisor->debugctl != ANSWER_PASS_ON || !access->request.is_write)
        return hypervisor->debugctl;
    if (access->request.value & ~(uint64_t)accepted_debugctl(hypervisor, cpu))
        return ANSWER_GP;
    if (cpu->format == FORMAT_NONE)
        return ANSWER_ZERO;
    access->model->has_recorded |= (access->request.value & DEBUGCTL_LBR) != 0;
    return ANSWER_PASS_ON;
}

static enum answer answer_for(const struct hypervisor *hypervisor, struct access *access)
{
    if (access->request.msr == MSR_DEBUGCTL)
        return answer_for_debugctl(hypervisor, access);
    if (!rule_is_lbr_register(access->request.msr))
        return rule_is_pmu_register(access->request.msr) ? hypervisor->pmu : ANSWER_PASS_ON;

    const bool is_ler = access->request.msr == MSR_LER_FROM || access->request.msr == MSR_LER_TO;
    const enum answer answer = is_ler ? hypervisor->ler : hypervisor->stack;

    /* The other answers would go to an LBR that is not there. */
    if (access->state->cpu.format == FORMAT_NONE && answer != ANSWER_ZERO && answer != ANSWER_READ_ONLY_ZERO)
        return ANSWER_GP;
    if (answer == ANSWER_ZERO_UNTIL_RECORDED)
        return access->model->has_recorded ? ANSWER_PASS_ON : ANSWER_ZERO_IF_PRESENT;
    return answer;
}

enum model_access model_hypervisor_answer(const struct hypervisor *hypervisor, struct access *access)
{
    switch (answer_for(hypervisor, access)) {
    case ANSWER_PASS_ON:
        if (hypervisor->pass_on != NULL && access->state->cpu.format != FORMAT_NONE)
            return hypervisor->pass_on(access);
        return pipeline_pass_on(access);
    case ANSWER_ZERO:
        return MODEL_OK;
    case ANSWER_READ_ONLY_ZERO:
        return access->request.is_write ? MODEL_GP : MODEL_OK;
    case ANSWER_ZERO_IF_PRESENT:
        return pipeline_answer_zero(access);
    default:
        return MODEL_GP;
    }
}

// clang-format off
const struct model_switch model_hypervisor_quirks[] = {
    {.listing = {"no-lbr-faults", "haswell", "no usable LBR: its registers raise #GP"},
     .hypervisor = &(const struct hypervisor){
         .stack = ANSWER_GP, .ler = ANSWER_GP}},
    {.listing = {"no-lbr-ignores-writes", "haswell", "no usable LBR: its registers read zero and ignore writes"},
     .hypervisor = &(const struct hypervisor){
         .debugctl = ANSWER_ZERO, .stack = ANSWER_ZERO, .ler = ANSWER_ZERO}},
    {.listing = {"no-lbr-format-0", "haswell",
                 "no usable LBR: the format reads 0 and the stack raises #GP, as under KVM"},
     .hypervisor = &(const struct hypervisor){
         .hides_format = true, .debugctl_mask = LBR_AND_BTF, .stack = ANSWER_GP, .ler = ANSWER_ZERO}},
    {.listing = {"kvm", "skylake",
                 "KVM with its LBR on: #DB is recorded, and a reschedule with DEBUGCTL.LBR clear loses the stack"},
     .reset = model_kvm_begin_time_slice, .retired = model_kvm_note_step, .pause = model_kvm_note_pause,
     .kinds = KIND(MODEL_DEBUG) | KIND(MODEL_INT1), .at[STEP] = model_kvm_inject_debug_exception,
     .settings = freeze_at_delivery,
     .hypervisor = &(const struct hypervisor){
         .signature = KVM, .perfmon_version = 2, .debugctl_mask = LBR_AND_BTF | DEBUGCTL_FREEZE_LBR,
         .needs_call_stack = true, .ler = ANSWER_READ_ONLY_ZERO, .pass_on = model_kvm_access}},
    {.listing = {"xen", "haswell",
                 "Xen with a PMU and the format shown: writes are dropped until recording first starts; no freeze"},
     .hypervisor = &(const struct hypervisor){
         .signature = XEN, .perfmon_version = 3, .debugctl_mask = LBR_AND_BTF, .stack = ANSWER_ZERO_UNTIL_RECORDED,
         .ler = ANSWER_ZERO_UNTIL_RECORDED}},
    {.listing = {"no-lbr-tcg", "haswell", "QEMU's TCG: every LBR and PMU register reads zero and ignores writes"},
     .hypervisor = &(const struct hypervisor){
         .signature = TCG, .hides_format = true, .debugctl = ANSWER_ZERO, .stack = ANSWER_ZERO, .ler = ANSWER_ZERO,
         .pmu = ANSWER_ZERO}},
    {.listing = {"no-lbr-kvm", "skylake", "KVM with its LBR off: format 0; the stack and DEBUGCTL bit 11 raise #GP"},
     .hypervisor = &(const struct hypervisor){
         .signature = KVM, .perfmon_version = 2, .hides_format = true, .debugctl_mask = LBR_AND_BTF,
         .stack = ANSWER_GP, .ler = ANSWER_READ_ONLY_ZERO}},
    {.listing = {"no-lbr-kvm-ignore-msrs", "skylake",
                 "the same with ignore_msrs: the stack reads zero and ignores writes"},
     .hypervisor = &(const struct hypervisor){
         .signature = KVM, .perfmon_version = 2, .hides_format = true, .debugctl_mask = LBR_AND_BTF,
         .stack = ANSWER_ZERO, .ler = ANSWER_ZERO}},
    {.listing = {"no-lbr-kvm-host-perf", "skylake",
                 "KVM while the host's perf has the LBR: the stack reads zero and ignores writes"},
     .hypervisor = &(const struct hypervisor){
         .signature = KVM, .perfmon_version = 2, .debugctl_mask = LBR_AND_BTF | DEBUGCTL_FREEZE_LBR,
         .needs_call_stack = true, .stack = ANSWER_ZERO_IF_PRESENT, .ler = ANSWER_READ_ONLY_ZERO}},
    {.listing = {"no-lbr-xen-hidden-format", "haswell",
                 "Xen as shipped, on a model it knows: no PMU and no format, but an LBR for layout= to find"},
     .hypervisor = &(const struct hypervisor){
         .signature = XEN, .debugctl_mask = LBR_AND_BTF, .stack = ANSWER_ZERO_UNTIL_RECORDED,
         .ler = ANSWER_ZERO_UNTIL_RECORDED}},
    {.listing = {"no-lbr-xen-unknown-model", "knl",
                 "Xen on a model it does not know: the enable bit is dropped and the stack raises #GP"},
     .hypervisor = &(const struct hypervisor){
         .signature = XEN, .hides_format = true, .debugctl_mask = LBR_AND_BTF, .stack = ANSWER_GP, .ler = ANSWER_GP}},
    {.listing.name = NULL},
};
// clang-format on
