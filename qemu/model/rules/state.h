/* What the files of the model share. */
#ifndef QEMU_MODEL_RULES_STATE_H
#define QEMU_MODEL_RULES_STATE_H

#include "qemu/model/model.h"
#include "qemu/model/rules/cpus.h"
#include "qemu/model/switches.h"

#define BIT(n) (UINT64_C(1) << (n))

#define DEBUGCTL_LBR            BIT(0)
#define DEBUGCTL_BTF            BIT(1)
#define DEBUGCTL_FREEZE_LBR     BIT(11)
#define DEBUGCTL_FREEZE_PERFMON BIT(12)
#define DEBUGCTL_FREEZE_IN_SMM  BIT(14)
#define DEBUGCTL_RTM            BIT(15)
#define LBR_CTL_ENABLE          BIT(0)
#define STATUS_LBR_FROZEN       BIT(58)
#define STATUS_COUNTERS_FROZEN  BIT(59)
#define RECORD_MISPREDICT       BIT(63)
#define RECORD_IN_TRANSACTION   BIT(62)
#define RECORD_ABORT            BIT(61)
#define RECORD_CYCLES_VALID     BIT(60)
#define RECORD_TYPE             (UINT64_C(0xF) << 56)
#define LEAF1_ECX_PDCM          (UINT32_C(1) << 15)
#define LEAF7_EDX_ARCH_LBR      (UINT32_C(1) << 19)
#define LEAF7_EBX_RTM           (UINT32_C(1) << 11)

enum {
    MSR_SELECT = 0x1C8,
    MSR_TOS = 0x1C9,
    MSR_DEBUGCTL = 0x1D9,
    MSR_LER_FROM = 0x1DD,
    MSR_LER_TO = 0x1DE,
    MSR_ARCH_DEPTH = 0x14CF,
};

enum {
    MAX_DEPTH = 32,
    MAX_GENERAL_COUNTERS = 8,
    MAX_FIXED_COUNTERS = 4,
    LOGGED_COUNTERS = 4,
    PREDICTOR_SLOTS = 256,
    RETURN_STACK_DEPTH = 16,
    FIRMWARE_EVENT_SELECT = 0x43003C,
    FIRMWARE_FIXED_CONTROL = 0x30,
};

/* As the registers read. */
struct entry {
    uint64_t from, to, info;
};

struct lbr {
    uint64_t debugctl, select, control;
    uint32_t depth, tos;
    struct entry entries[MAX_DEPTH];
    struct entry last_branch, last_exception;
    struct entry overwritten; /* by the newest record */
    uint64_t last_record_cycle;
    uint64_t branches_seen;
    uint64_t paused_ns; /* since recording last started */
    bool froze;         /* likewise */
    bool first_record;
    bool owes_pmi_record;
};

struct pmu {
    uint64_t select[MAX_GENERAL_COUNTERS], general[MAX_GENERAL_COUNTERS], fixed[MAX_FIXED_COUNTERS];
    uint64_t fixed_control, global_control, global_status;
    uint64_t offcore_response[2], load_latency, front_end;
    uint8_t logged[LOGGED_COUNTERS];
    bool pmi_under_way;
    unsigned skid_left;
};

struct predictor {
    uint8_t direction[PREDICTOR_SLOTS];
    uint64_t target[PREDICTOR_SLOTS];
    uint64_t returns[RETURN_STACK_DEPTH];
    unsigned return_top;
};

/* Something that strikes a few instructions into one recording window out of many. */
struct disturbance {
    unsigned windows_left, steps_left;
};

struct model {
    struct part part;       /* as changed by quirks */
    enum lbr_format format; /* as it acts */
    bool faults[FAULT_COUNT];
    bool quirks[QUIRK_COUNT];
    bool passes_through; /* Xen has seen DEBUGCTL.LBR set */
    uint64_t random;
    uint64_t cycle;
    uint32_t smi_count;
    unsigned signals; /* a bit for each model_signal that is due */
    struct disturbance smi, nmi;
    struct lbr lbr;
    struct pmu pmu;
    struct predictor predictor;
};

/* What a step came to, for the counters. */
struct outcome {
    unsigned cycles;
    bool mispredicted;
    bool inserted;
};

static inline bool has_trait(const struct model *model, uint32_t traits)
{
    return (model->part.traits & traits) != 0;
}

static inline bool is_arch(const struct model *model)
{
    return model->format == FORMAT_ARCH;
}

static inline unsigned perfmon_version(const struct model *model)
{
    return model->part.id.perfmon[0] & 0xFF;
}

static inline bool is_instruction(enum model_kind kind)
{
    return kind < MODEL_INTERRUPT;
}

static inline uint64_t canonical(uint64_t address)
{
    return address & BIT(47) ? address | ~(BIT(48) - 1) : address & (BIT(48) - 1);
}

/* model.c */
unsigned model_random_below(struct model *model, unsigned limit);
void model_window_opened(struct model *model);

/* predictor.c: learns from the step, and says whether it was mispredicted. */
bool model_predict(struct predictor *predictor, const struct model_step *step);

/* filter.c */
bool model_filter_passes(const struct model *model, const struct model_step *step);
bool model_ring_is_recorded(const struct model *model, unsigned ring);
bool model_in_call_stack_mode(const struct model *model);

/* record.c */
bool model_lbr_is_enabled(const struct model *model);
bool model_lbr_is_recording(const struct model *model);
bool model_record(struct model *model, const struct model_step *step, bool mispredicted); /* true if it inserted */
void model_freeze_lbr(struct model *model);
void model_record_smi(struct model *model, const struct model_step *before);
void model_fill_stack(struct model *model);

/* exits.c: the value as a fault that accepts reserved bits passes it on. */
uint64_t model_forgive_reserved_bits(const struct model *model, uint32_t msr, uint64_t value);

/* hypervisor.c */
const char *model_hypervisor_signature(const struct model *model); /* twelve bytes; NULL if no quirk imitates one */
void model_apply_hypervisor(struct model *model);
/* `written` is NULL for a read. MODEL_OK: it gives zero, or is dropped. MODEL_UNCLAIMED: it reaches the part. */
enum model_access model_intercept(struct model *model, uint32_t msr, const uint64_t *written);

/* lbr_registers.c */
bool model_is_lbr_register(uint32_t msr);
enum model_access model_lbr_read(struct model *model, uint32_t msr, uint64_t *value);
enum model_access model_lbr_write(struct model *model, uint32_t msr, uint64_t value);

/* pmu_registers.c */
bool model_is_pmu_register(uint32_t msr);
void model_pmu_reset(struct model *model);
enum model_access model_pmu_read(struct model *model, uint32_t msr, uint64_t *value);
enum model_access model_pmu_write(struct model *model, uint32_t msr, uint64_t value);
uint64_t model_general_mask(const struct model *model);
uint64_t model_fixed_mask(const struct model *model);

/* extra_registers.c: with MODEL_OK, `content` points at the register. */
enum model_access model_extra_register(struct model *model, uint32_t msr, uint64_t **content);

/* counters.c */
/* Sets of counters are in the layout of global_control. */
uint64_t model_firmware_counters(const struct model *model);
uint64_t model_running_counters(const struct model *model); /* but for those */
bool model_counts_ring_0(const struct model *model);
void model_count(struct model *model, const struct model_step *step, const struct outcome *outcome);

#endif
