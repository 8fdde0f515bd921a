/* The state of one core, and the names of its registers and their bits. */
#ifndef QEMU_MODEL_RULES_STATE_H
#define QEMU_MODEL_RULES_STATE_H

#include "qemu/model/rules/cpus.h"

#define BIT(n)          (UINT64_C(1) << (n))
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

#define DEBUGCTL_LBR            BIT(0)
#define DEBUGCTL_BTF            BIT(1)
#define DEBUGCTL_FREEZE_LBR     BIT(11)
#define DEBUGCTL_FREEZE_PERFMON BIT(12)
#define DEBUGCTL_FREEZE_IN_SMM  BIT(14)
#define DEBUGCTL_RTM            BIT(15)
#define LBR_SELECT_CALL_STACK   BIT(9)
#define LBR_CTL_ENABLE          BIT(0)
#define EVENT_SELECT_LOG        BIT(35)
#define STATUS_LBR_FROZEN       BIT(58)
#define STATUS_COUNTERS_FROZEN  BIT(59)
#define RECORD_MISPREDICT       BIT(63)
#define RECORD_IN_TRANSACTION   BIT(62)
#define RECORD_ABORT            BIT(61)
#define RECORD_FLAGS            (RECORD_MISPREDICT | RECORD_IN_TRANSACTION | RECORD_ABORT)
#define RECORD_CYCLES_VALID     BIT(60)
#define RECORD_TYPE             (UINT64_C(0xF) << RECORD_TYPE_SHIFT)
#define RECORD_COUNTS           (UINT64_C(0xFF) << RECORD_COUNTS_SHIFT)
#define RECORD_CYCLES           UINT64_C(0xFFFF)
#define ADDRESS_BITS            (BIT(48) - 1)
#define LBR_COMPONENT           (UINT32_C(1) << LBR_COMPONENT_NUMBER)
#define LEAF1_ECX_PDCM          (UINT32_C(1) << 15)
#define LEAF1_ECX_HYPERVISOR    (UINT32_C(1) << 31)
#define LEAF7_EBX_RTM           (UINT32_C(1) << 11)
#define LEAF7_EDX_ARCH_LBR      (UINT32_C(1) << 19)
#define LEAF_HYPERVISOR         UINT32_C(0x40000000)
#define LEAF_EXTENDED           UINT32_C(0x80000000)
#define MODEL_SIGNATURE         "lbrlab-vLBR"

/* Sets of kinds of step. */
#define KIND(kind)   (UINT32_C(1) << (kind))
#define NEAR_KINDS   (KIND(MODEL_FAR) - 1)
#define INSTRUCTIONS (KIND(MODEL_INTERRUPT) - 1)
#define CALLS        (KIND(MODEL_REL_CALL) | KIND(MODEL_IND_CALL))

enum { RECORD_COUNTS_SHIFT = 32, RECORD_TYPE_SHIFT = 56, LBR_COMPONENT_NUMBER = 15 };

enum {
    MSR_PMC = 0xC1,
    MSR_EVENT_SELECT = 0x186,
    MSR_SELECT = 0x1C8,
    MSR_TOS = 0x1C9,
    MSR_DEBUGCTL = 0x1D9,
    MSR_LER_FROM = 0x1DD,
    MSR_LER_TO = 0x1DE,
    MSR_LER_INFO = 0x1E0,
    MSR_FIXED_COUNTER = 0x309,
    MSR_GLOBAL_STATUS = 0x38E,
    MSR_STATUS_RESET = 0x390,
    MSR_FULL_WIDTH_PMC = 0x4C1,
    MSR_XSS = 0xDA0,
    MSR_ARCH_INFO = 0x1200,
    MSR_ARCH_CTL = 0x14CE,
    MSR_ARCH_DEPTH = 0x14CF,
    MSR_ARCH_FROM = 0x1500,
    MSR_ARCH_TO = 0x1600,
    RDPMC_FIXED = 1 << 30,
};

enum {
    MAX_DEPTH = 32,
    DEPTH_STEP = 8,
    MAX_GENERAL_COUNTERS = 8,
    MAX_FIXED_COUNTERS = 4,
    FIRST_FIXED_BIT = 32, /* in a set of counters, which has the layout of IA32_PERF_GLOBAL_CTRL */
    LOGGED_COUNTERS = 4,
    PREDICTOR_SLOTS = 256,
    RETURN_STACK_DEPTH = 16,
};

/* One place in the stack, as its registers read. */
struct entry {
    uint64_t from, to, info;
};

struct lbr {
    uint64_t debugctl, select, control;
    uint64_t depth, tos;
    struct entry entries[MAX_DEPTH];
    struct entry last_branch, last_exception;
    uint64_t last_record_cycle;
};

struct pmu {
    uint64_t select[MAX_GENERAL_COUNTERS], general[MAX_GENERAL_COUNTERS], fixed[MAX_FIXED_COUNTERS];
    uint64_t fixed_control, global_control, global_status;
    uint64_t offcore_response[2], load_latency, front_end;
    uint8_t logged[LOGGED_COUNTERS]; /* events since the last record */
    unsigned uncounted_cycles;       /* that the next instruction brings with it */
    bool pmi_under_way;              /* requested, and not yet delivered */
    unsigned skid_left;
};

/* What the control registers ask for, decoded once after each write. */
struct settings {
    uint64_t depth;           /* at which the stack wraps */
    bool ring_0, outer_rings; /* are recorded */
    uint32_t kinds;           /* ... and so are these */
    bool hides_filtered_from;
    bool call_stack;
    uint64_t counters; /* those that their own control enables */
    bool pmi_freezes_lbr;
    bool freezes_lbr_by_status; /* by a bit of GLOBAL_STATUS, and not by clearing the enable */
    bool freezes_at_delivery;   /* of the PMI, and not at its request */
};

struct predictor {
    uint8_t direction[PREDICTOR_SLOTS];
    uint64_t target[PREDICTOR_SLOTS];
    uint64_t returns[RETURN_STACK_DEPTH];
    unsigned return_top;
};

struct state {
    struct cpu cpu;
    struct lbr lbr;
    struct pmu pmu;
    struct settings settings;
    struct predictor predictor;
    uint64_t random;
    uint64_t cycle;
    unsigned recovery; /* cycles for which the next step waits, after a mispredict */
    uint64_t smi_count;
    uint64_t xss;     /* IA32_XSS */
    unsigned signals; /* a bit for each model_signal that is due */
};

static inline bool has_trait(const struct state *state, enum trait trait)
{
    return (state->cpu.traits & trait) != 0;
}

static inline bool is_arch(const struct state *state)
{
    return state->cpu.format == FORMAT_ARCH;
}

static inline bool has_rtm(const struct state *state)
{
    return (state->cpu.leaf7_ebx & LEAF7_EBX_RTM) != 0;
}

static inline unsigned perfmon_version(const struct cpu *cpu)
{
    return cpu->perfmon_leaf.eax & 0xFF;
}

static inline bool is_among(enum model_kind kind, uint32_t kinds)
{
    return (KIND(kind) & kinds) != 0;
}

/* Whether the step is of this kind, with a displacement of 0. */
static inline bool is_zero_length(const struct model_step *step, enum model_kind kind)
{
    return step->kind == kind && step->to == step->from + step->length;
}

static inline uint64_t canonical(uint64_t address)
{
    return address & BIT(47) ? address | ~ADDRESS_BITS : address & ADDRESS_BITS;
}

static inline void raise_signal(struct state *state, enum model_signal signal)
{
    state->signals |= 1U << signal;
}

#endif
