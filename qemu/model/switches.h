/*
 * Faults and quirks, together called switches. A switch is a row that says where it applies and what it changes, with
 * hooks for what no field can say. pipeline.c takes each step and each access through the rules, and between two rules
 * lets the switches that are on change what the first has worked out. No rule knows of them, and with none on the model
 * is its rules and nothing else.
 *
 * Switches wrap the rules in layers, in the order of their tables in model.c: quirks innermost, then faults, then a
 * hypervisor. An outer layer sees a result after the inner ones, and so has the last word.
 */
#ifndef QEMU_MODEL_SWITCHES_H
#define QEMU_MODEL_SWITCHES_H

#include "qemu/model/model.h"
#include "qemu/model/rules/rules.h"

/* What has just been worked out for a branch, in this order. */
enum stage {
    STEP,
    DECISION,
    ADDRESSES, /* record.from or record.to, each by itself */
    RECORD,
    ENTRIES,
    PLACEMENT,
    STAGE_COUNT,
};

/* A branch or an event on its way to the stack. Each field is filled in before the first hook that may change it. */
struct branch {
    struct model *model;
    struct state *state;
    struct model_step step;
    unsigned decision;
    struct record record;
    struct entries entries;
    struct placement placement; /* of one of the entries */
    bool is_lost;               /* ... which is not pushed after all */
};

/* An RDMSR or WRMSR on its way in through the layers. */
struct access {
    struct model *model;
    struct state *state;
    struct request request;
    size_t layers_left; /* for pipeline_pass_on() */
};

struct hypervisor;

enum {
    MOST_NAMED_CPUS = 5,
    WRONG_ADDRESS_BIT = 0x40, /* is flipped in an address that a switch spoils */
};

struct model_switch {
    struct model_listing listing;
    const char *implies;  /* another switch of the same list */
    const char *as_quirk; /* for a fault, the quirk of the same effect; where that applies, the fault is refused */

    /* Where it applies. Elsewhere it does nothing. */
    const char *only_on[MOST_NAMED_CPUS]; /* empty for any CPU */
    bool (*only_if)(const struct cpu *cpu);
    uint32_t only_with, not_with;              /* a trait that the CPU must have, or lack */
    uint32_t kinds;                            /* of step, for what it does to a branch; 0 for all */
    bool (*when)(const struct branch *branch); /* likewise; NULL for always */

    /* At reset. */
    uint32_t adds_traits, removes_traits;
    void (*cpu)(struct cpu *cpu);
    void (*reset)(struct model *model);

    /* For a branch or an event. `pop` is for a return in call-stack mode, in place of the last four stages. */
    unsigned decides, denies;          /* added to the decision, and taken from it */
    uint64_t sets_flags, clears_flags; /* of the record */
    void (*at[STAGE_COUNT])(struct branch *branch);
    void (*pop)(struct state *state, const struct entry *popped);

    /* At the step that is to bring a PMI's freeze. What it changes in the settings holds for that freeze alone. */
    void (*pmi)(struct state *state, const struct model_step *step);

    /* Just before a PMI freezes a stack that is recording. */
    void (*freezing)(struct model *model);

    /* After any step. */
    void (*retired)(struct model *model, const struct model_step *step);

    /* For registers. `written` comes before any `access`, which answers by itself or calls pipeline_pass_on(). */
    void (*written)(struct access *access);
    enum model_access (*access)(struct access *access);
    void (*rdpmc)(struct model *model, uint32_t counter, uint64_t *value);
    void (*cpuid)(const struct model *model, uint32_t leaf, uint32_t subleaf, struct model_cpuid *registers);
    void (*settings)(struct state *state);
    void (*started)(struct model *model); /* a write has started recording */

    /* After XSAVES has filled the area, and before XRSTORS takes a copy of it. */
    void (*saved)(const struct state *state, struct model_xsave_area *area);
    void (*restoring)(const struct state *state, struct model_xsave_area *area);

    /* For model_exit() while recording, with one reason or with any; for one at another time; and for model_pause(). */
    void (*exit_for[MODEL_EXIT_HLT + 1])(struct model *model);
    void (*exit)(struct model *model);
    void (*stopped_exit)(struct model *model, enum model_exit reason);
    void (*pause)(struct model *model, uint64_t nanoseconds);

    const struct hypervisor *hypervisor; /* in place of `cpu` and `access` */
};

/* Each ends with a row that has no name. */
extern const struct model_switch model_open_quirks[], model_erratum_quirks[], model_machine_quirks[],
    model_hypervisor_quirks[], model_record_faults[], model_mode_faults[], model_exit_faults[], model_xsave_faults[];

/* Something that strikes a few instructions into one recording window out of many. */
struct disturbance {
    unsigned windows_left, steps_left;
};

/* What erratum AAJ91 has made of one general counter. */
struct miscount {
    uint64_t event;      /* the last that it was given, with the unit mask */
    uint64_t error;      /* the bits in which the event that it counts differs from that */
    bool is_selected;    /* its select register still names that event */
    unsigned workaround; /* the parts done since */
};

/* The host's side of a guest of KVM. */
struct kvm_host {
    bool has_event;       /* the perf event that holds the guest's LBR */
    int time_slice;       /* instructions until the vCPU is preempted */
    uint64_t disabled_ns; /* that the event has lived on since DEBUGCTL.LBR was last set */
};

enum { MOST_SWITCHES = 256 }; /* more than all the tables hold */

struct model {
    struct state state;

    /* What the pipeline remembers for the switches. */
    uint64_t records;         /* since reset */
    struct entry overwritten; /* by the last push */
    bool is_first_record;     /* since recording last started */
    bool froze;               /* likewise */
    uint64_t paused_ns;       /* likewise */

    /* What single switches remember. */
    bool owes_pmi_record; /* then the model must see the next interrupt, though it is frozen */
    bool thaws_at_exit;   /* likewise the next exit */
    bool has_recorded;    /* a hypervisor has let DEBUGCTL.LBR be set */
    bool is_parked;       /* the filter drops everything, and under this hypervisor no step has another effect */
    struct kvm_host kvm;
    struct disturbance smi, nmi;
    struct miscount miscounts[MAX_GENERAL_COUNTERS];
    uint64_t stuck_overflows;
    uint64_t start_cycle; /* at which recording last started */
    uint64_t rsm_count;
    uint64_t trace_control, misc_enable; /* IA32_RTIT_CTL and IA32_MISC_ENABLE */

    bool minds_each_step, minds_exits; /* a switch that is on has such a hook */
    size_t switch_count;
    const struct model_switch *switches[MOST_SWITCHES]; /* those that are on, innermost first */
};

/* Calls that hook of each switch that is on and has it. */
#define RUN_HOOKS(model, hook, ...)                                                                                    \
    do {                                                                                                               \
        for (size_t layer = 0; layer < (model)->switch_count; layer++)                                                 \
            if ((model)->switches[layer]->hook != NULL)                                                                \
                (model)->switches[layer]->hook(__VA_ARGS__);                                                           \
    } while (0)

/* pipeline.c */

/* Shows a step to the LBR alone. Returns whether it left a record. */
bool pipeline_record(struct model *model, const struct model_step *step, bool mispredicted);

/* Records a step, whatever the controls say. */
void pipeline_insert(struct model *model, const struct model_step *step, bool mispredicted);

/* Hands the access to the next layer in, and in the end to the rules. */
enum model_access pipeline_pass_on(struct access *access);

/* A read gives zero and a write is dropped, if the layers further in have the register; else #GP. */
enum model_access pipeline_answer_zero(const struct access *access);

void pipeline_update_settings(struct model *model);

/* As the caller and the hooks see it, to whom an LBR that is parked is off. */
bool pipeline_is_recording(const struct model *model);

/* model.c */
void model_say_so_in_brand(struct cpu *cpu);

/* quirks_errata.c: the erratum, on whichever CPU. */
void model_skl186(struct model *model);

/* quirks_machine.c */
void model_schedule_first_disturbances(struct model *model);

/* quirks_hypervisors.c */
void model_hypervisor_describe(const struct hypervisor *hypervisor, struct cpu *cpu);
enum model_access model_hypervisor_answer(const struct hypervisor *hypervisor, struct access *access);

/* kvm.c: the hooks of that quirk. */
void model_kvm_begin_time_slice(struct model *model);
void model_kvm_note_step(struct model *model, const struct model_step *step);
void model_kvm_note_pause(struct model *model, uint64_t nanoseconds);
void model_kvm_inject_debug_exception(struct branch *branch);
enum model_access model_kvm_access(struct access *access);

static inline bool writes_to(const struct access *access, uint32_t msr)
{
    return access->request.is_write && access->request.msr == msr;
}

static inline bool reads_from(const struct access *access, uint32_t msr)
{
    return !access->request.is_write && access->request.msr == msr;
}

static inline bool is_call_stack_return(const struct branch *branch)
{
    return branch->step.kind == MODEL_RET && branch->state->settings.call_stack;
}

/* Moves FROM to another instruction, unless it is hidden or has been moved already. */
static inline void move_from(struct branch *branch, int bytes)
{
    if (branch->record.from == branch->step.from)
        branch->record.from += (uint64_t)bytes;
}

/* Hooks that switches of several tables share. */

static inline bool has_arch_lbr(const struct cpu *cpu)
{
    return cpu->format == FORMAT_ARCH;
}

static inline bool has_legacy_lbr(const struct cpu *cpu)
{
    return cpu->format != FORMAT_ARCH && cpu->format != FORMAT_NONE;
}

static inline void filter_by_source_ring(struct branch *branch)
{
    branch->step.to_ring = branch->step.from_ring;
}

static inline void leave_popped_entry(struct state *state, const struct entry *popped)
{
    *rule_oldest_entry(state) = *popped;
}

static inline void zero_only_popped_from(struct state *state, const struct entry *popped)
{
    leave_popped_entry(state, popped);
    rule_oldest_entry(state)->from = 0;
}

static inline void from_next(struct branch *branch)
{
    move_from(branch, branch->step.length);
}

static inline enum model_access ignore_tos_writes(struct access *access)
{
    const uint64_t tos = access->state->lbr.tos;
    const enum model_access result = pipeline_pass_on(access);

    access->state->lbr.tos = tos;
    return result;
}

static inline void freeze_at_delivery(struct state *state)
{
    state->settings.freezes_at_delivery = true;
}

static inline void miss_freeze(struct state *state)
{
    state->settings.pmi_freezes_lbr = false;
}

#endif
