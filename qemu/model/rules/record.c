/* From a retired branch to the stack: whether it is recorded, with which addresses, in which format, and where. */
#include "qemu/model/rules/state.h"

#include <string.h>

#define SMRAM_BASE    UINT64_C(0x7B008000)
#define OLD_CODE_BASE UINT64_C(0xFFFFFFFF81200000)

enum {
    MAX_CYCLES = 0xFFFF,
    LONGEST_INSTRUCTION = 15,
    SMI_CYCLES = 20000,
    SMM_BRANCHES = 3,
    TYPE_OTHER = 8,
};

bool model_lbr_is_enabled(const struct model *model)
{
    if (is_arch(model))
        return (model->lbr.control & LBR_CTL_ENABLE) != 0;
    return model->format != FORMAT_NONE && (model->lbr.debugctl & DEBUGCTL_LBR) != 0;
}

bool model_lbr_is_recording(const struct model *model)
{
    return model_lbr_is_enabled(model) && !(model->pmu.global_status & STATUS_LBR_FROZEN);
}

static uint32_t working_depth(const struct model *model)
{
    if (model->faults[FAULT_IGNORES_DEPTH])
        return model->part.depth;
    return model->faults[FAULT_HALF_DEPTH] ? model->lbr.depth / 2 : model->lbr.depth;
}

static struct entry *entry_by_age(struct model *model, uint32_t age)
{
    const uint32_t depth = working_depth(model);

    return &model->lbr.entries[is_arch(model) ? age : (model->lbr.tos + depth - age) % depth];
}

static void push(struct model *model, struct entry entry)
{
    struct lbr *lbr = &model->lbr;
    const uint32_t depth = working_depth(model);
    const struct entry *oldest = entry_by_age(model, depth - 1);

    if (model->faults[FAULT_NO_WRAP] && oldest->from != 0)
        return;
    lbr->overwritten = *oldest;
    if (is_arch(model)) {
        memmove(&lbr->entries[1], &lbr->entries[0], (depth - 1) * sizeof entry);
        lbr->entries[0] = entry;
        return;
    }

    const uint32_t old_tos = lbr->tos;

    lbr->tos = (old_tos + (model->faults[FAULT_TOS_BACKWARDS] ? depth - 1 : 1)) % depth;
    lbr->entries[model->faults[FAULT_TOS_AFTER_WRITE] ? old_tos : lbr->tos] = entry;
}

/* Takes the newest entry away, and puts `oldest` in the place that comes free. */
static void pop(struct model *model, struct entry oldest)
{
    struct lbr *lbr = &model->lbr;
    const uint32_t depth = working_depth(model);

    if (is_arch(model))
        memmove(&lbr->entries[0], &lbr->entries[1], (depth - 1) * sizeof oldest);
    else
        lbr->tos = (lbr->tos + depth - 1) % depth;
    *entry_by_age(model, depth - 1) = oldest;
}

static void pop_call(struct model *model, uint64_t return_address)
{
    const struct entry newest = *entry_by_age(model, 0);

    if (model->faults[FAULT_CALL_STACK_NEVER_POPS])
        return;
    if (newest.from == 0 && model->quirks[QUIRK_UNDERFLOW_KEEPS_TOS])
        return;
    if (model->quirks[QUIRK_POP_CHECKS_ADDRESS] && return_address - canonical(newest.from) > LONGEST_INSTRUCTION)
        return;
    pop(model, model->faults[FAULT_CALL_STACK_STALE_POP] ? newest : (struct entry){0});
}

static uint64_t hardware_type(const struct model *model, enum model_kind kind)
{
    static const uint8_t near_types[MODEL_FAR] = {
        [MODEL_COND] = 0,     [MODEL_IND_JMP] = 1,  [MODEL_REL_JMP] = 2,
        [MODEL_IND_CALL] = 3, [MODEL_REL_CALL] = 4, [MODEL_RET] = 5,
    };

    if (kind == MODEL_IND_CALL && model->faults[FAULT_WRONG_TYPE])
        kind = MODEL_IND_JMP;
    if (kind < MODEL_FAR)
        return near_types[kind];
    return TYPE_OTHER + (model->quirks[QUIRK_OTHER_TYPES_VARY] ? (kind - MODEL_FAR + 1U) % 8 : 0);
}

static bool first_record_is_odd(const struct model *model)
{
    return model->lbr.first_record && model->quirks[QUIRK_ODD_FIRST_RECORD];
}

static uint64_t flags_of(const struct model *model, const struct model_step *step, bool mispredicted)
{
    uint64_t flags = 0;

    if (mispredicted || first_record_is_odd(model) || model->faults[FAULT_STUCK_MISPREDICT] ||
        (step->kind >= MODEL_FAR && model->quirks[QUIRK_FAR_MISPREDICTED]))
        flags |= model->faults[FAULT_NEVER_MISPREDICTS] ? 0 : RECORD_MISPREDICT;
    if (step->in_transaction || model->faults[FAULT_STUCK_IN_TRANSACTION])
        flags |= RECORD_IN_TRANSACTION;
    if (step->kind == MODEL_ABORT && !model->faults[FAULT_LOST_ABORT_FLAG])
        flags |= RECORD_ABORT;
    return flags;
}

static uint64_t cycles_since_last_record(const struct model *model)
{
    const uint64_t cycles = model->cycle - model->lbr.last_record_cycle;

    if (model->faults[FAULT_CONSTANT_CYCLES])
        return 1;
    if (cycles >= MAX_CYCLES || first_record_is_odd(model))
        return MAX_CYCLES;
    return is_arch(model) && model->quirks[QUIRK_ROUNDED_CYCLES] && cycles >= 160 ? cycles & ~UINT64_C(15) : cycles;
}

static uint64_t take_logged_counts(struct pmu *pmu)
{
    uint64_t fields = 0;

    for (unsigned counter = 0; counter < LOGGED_COUNTERS; counter++) {
        fields |= (uint64_t)pmu->logged[counter] << (32 + 2 * counter);
        pmu->logged[counter] = 0;
    }
    return fields;
}

static struct entry encode(struct model *model, const struct model_step *step, bool mispredicted)
{
    const uint64_t flags = flags_of(model, step, mispredicted);
    const uint64_t cycles = cycles_since_last_record(model);
    struct entry entry = {step->from, step->to, 0};

    switch (model->format) {
    case FORMAT_CYCLES_IN_TO:
        entry.to = (entry.to & (BIT(48) - 1)) | cycles << 48;
        /* fall through */
    case FORMAT_FLAGS:
        entry.from = (entry.from & (BIT(63) - 1)) | (flags & RECORD_MISPREDICT);
        break;
    case FORMAT_TSX_FLAGS:
        entry.from = (entry.from & (BIT(61) - 1)) | flags;
        break;
    case FORMAT_INFO:
    case FORMAT_INFO_LIP:
        entry.info = flags | cycles;
        break;
    case FORMAT_ARCH:
        entry.info = flags | hardware_type(model, step->kind) << 56 | take_logged_counts(&model->pmu);
        if (!first_record_is_odd(model))
            entry.info |= RECORD_CYCLES_VALID | cycles;
        break;
    default:
        break;
    }
    return entry;
}

static bool from_is_next_instruction(const struct model *model, const struct model_step *step)
{
    switch (step->kind) {
    case MODEL_INT:
    case MODEL_INT_01:
        return model->faults[FAULT_INT_FROM_NEXT];
    case MODEL_REL_CALL:
    case MODEL_IND_CALL:
        return model->faults[FAULT_CALL_FROM_NEXT];
    case MODEL_FAULT:
        return model->faults[FAULT_FAULT_FROM_NEXT] ||
               (step->at_branch && model->quirks[QUIRK_FAULTING_BRANCH_FROM_NEXT]);
    case MODEL_INTERRUPT:
        return step->at_string && model->quirks[QUIRK_STRING_INTERRUPT_FROM_NEXT];
    default:
        return false;
    }
}

static void choose_addresses(const struct model *model, struct model_step *step)
{
    if (from_is_next_instruction(model, step))
        step->from += step->length;
    if (step->kind == MODEL_COND && model->quirks[QUIRK_FUSED_FROM_COMPARE] &&
        !has_trait(model, TRAIT_WESTMERE | TRAIT_SKYLAKE))
        step->from -= step->fused_length;
    if (is_arch(model) && !model_ring_is_recorded(model, step->from_ring) && !model->faults[FAULT_LEAKS_FILTERED_FROM])
        step->from = UINT64_MAX;
    if (model->faults[FAULT_TRUNCATED_FROM])
        step->from &= UINT32_MAX;
    if (model->faults[FAULT_LOST_SIGN_EXTENSION])
        step->to &= BIT(48) - 1;
    if (model->faults[FAULT_SWAP_FROM_TO]) {
        const uint64_t from = step->from;

        step->from = step->to;
        step->to = from;
    }
}

static bool records_zero_length_call(const struct model *model)
{
    if (is_arch(model))
        return model->faults[FAULT_ARCH_ZERO_CALL];
    if (model_in_call_stack_mode(model))
        return model->faults[FAULT_CALL_STACK_ZERO_CALL] ||
               (has_trait(model, TRAIT_HASWELL) && !model->quirks[QUIRK_NO_HSD80]);
    return !model->quirks[QUIRK_ZERO_CALL_UNRECORDED];
}

static bool leaves_a_record(const struct model *model, const struct model_step *step)
{
    const bool zero_length = step->to == step->from + step->length;

    switch (step->kind) {
    case MODEL_PLAIN:
    case MODEL_NOT_TAKEN:
        return false;
    case MODEL_COND:
    case MODEL_REL_JMP:
        return !zero_length || !model->quirks[QUIRK_ZERO_JUMP_UNRECORDED] || has_trait(model, TRAIT_SKYLAKE);
    case MODEL_REL_CALL:
        return !zero_length || records_zero_length_call(model);
    case MODEL_SYSCALL:
        return !model->faults[FAULT_MISSES_SYSCALLS];
    case MODEL_IRET:
        return !model->faults[FAULT_MISSES_IRET];
    case MODEL_INTERRUPT:
        return !model->faults[FAULT_MISSES_INTERRUPTS];
    case MODEL_INT1:
        return model->quirks[QUIRK_INT1_RECORDED];
    default:
        return true;
    }
}

static bool stops_recording(const struct model *model, enum model_kind kind)
{
    if (kind == MODEL_INT1)
        return !model->quirks[QUIRK_INT1_RECORDED] && !model->quirks[QUIRK_INT1_KEEPS_RECORDING];
    if (kind == MODEL_INT_01)
        return model->quirks[QUIRK_INT_01_IS_DEBUG];
    return kind == MODEL_DEBUG && !model->faults[FAULT_DEBUG_KEEPS_RECORDING];
}

static void insert(struct model *model, struct model_step step, bool mispredicted)
{
    struct lbr *lbr = &model->lbr;
    const bool fifth = ++lbr->branches_seen % 5 == 0;

    choose_addresses(model, &step);

    struct entry entry = encode(model, &step, mispredicted);

    lbr->last_branch = (struct entry){step.from, step.to, is_arch(model) ? entry.info & ~(BIT(56) - 1) : 0};
    lbr->last_branch.info &= ~RECORD_CYCLES_VALID;
    lbr->last_record_cycle = model->cycle;
    lbr->first_record = false;
    if (model->faults[FAULT_RECORDS_NOTHING] || (fifth && model->faults[FAULT_DROP_RECORD]))
        return;
    push(model, entry);
    if (fifth && model->faults[FAULT_DOUBLE_RECORD])
        push(model, entry);
    if (step.kind == MODEL_ABORT && has_trait(model, TRAIT_HASWELL)) {
        entry.from &= ~RECORD_ABORT;
        push(model, entry);
    }
}

bool model_record(struct model *model, const struct model_step *retired, bool mispredicted)
{
    struct lbr *lbr = &model->lbr;

    if (retired->kind == MODEL_PLAIN)
        return false;
    if (stops_recording(model, retired->kind)) {
        lbr->debugctl &= ~(DEBUGCTL_LBR | DEBUGCTL_BTF);
        lbr->control &= ~LBR_CTL_ENABLE;
        return false;
    }

    struct model_step step = *retired;
    const bool is_owed_record = lbr->owes_pmi_record && step.kind == MODEL_INTERRUPT;

    if (is_owed_record)
        lbr->owes_pmi_record = false;
    else if (!model_lbr_is_recording(model))
        return false;
    if (step.kind == MODEL_NOT_TAKEN && model->faults[FAULT_RECORDS_NOT_TAKEN])
        step.kind = MODEL_COND;
    if (step.kind >= MODEL_INT && step.kind <= MODEL_FAULT && !model->quirks[QUIRK_LER_EMPTY])
        lbr->last_exception = lbr->last_branch;
    if (!leaves_a_record(model, &step) || !model_filter_passes(model, &step))
        return false;
    if (step.kind == MODEL_RET && model_in_call_stack_mode(model)) {
        pop_call(model, step.to);
        return false;
    }
    if (step.kind == MODEL_FAULT && step.unfetchable && model->quirks[QUIRK_FETCH_FAULT_HIDES_BRANCH] &&
        canonical(entry_by_age(model, 0)->to) == step.from)
        pop(model, lbr->overwritten);
    insert(model, step, mispredicted);
    return true;
}

static void apply_freeze_errata(struct model *model)
{
    struct entry *newest = entry_by_age(model, 0);
    const struct entry *previous = entry_by_age(model, 1);
    const bool later_core = perfmon_version(model) >= 5;

    if (previous->from == 0)
        return;
    if (((model->quirks[QUIRK_SKL186] && has_trait(model, TRAIT_SKYLAKE)) ||
         (model->quirks[QUIRK_DOUBLED_NEWEST] && later_core)) &&
        model_random_below(model, 2) == 0) {
        const uint64_t own_cycles = newest->info & MAX_CYCLES;

        *newest = *previous;
        newest->info = (newest->info & ~(uint64_t)MAX_CYCLES) | own_cycles;
    }
    if (model->quirks[QUIRK_BJ94] && has_trait(model, TRAIT_SANDY_BRIDGE) && model_random_below(model, 2) == 0)
        newest->from ^= 0x40;
}

void model_freeze_lbr(struct model *model)
{
    if (model->faults[FAULT_MISSED_FREEZE] || (model->quirks[QUIRK_EARLY_BONNELL] && has_trait(model, TRAIT_BONNELL)))
        return;
    if (model_lbr_is_recording(model)) {
        apply_freeze_errata(model);
        model->lbr.froze = true;
        model->lbr.owes_pmi_record = model->quirks[QUIRK_PMI_RECORDED];
    }
    if (perfmon_version(model) >= 4 && !model->faults[FAULT_FREEZE_CLEARS_ENABLE]) {
        model->pmu.global_status |= STATUS_LBR_FROZEN;
    } else {
        model->lbr.debugctl &= ~DEBUGCTL_LBR;
        model->lbr.control &= ~LBR_CTL_ENABLE;
    }
}

void model_record_smi(struct model *model, const struct model_step *before)
{
    const uint64_t resume = before->kind == MODEL_PLAIN ? before->from + before->length : before->to;
    struct model_step step = {.kind = MODEL_REL_JMP, .length = 2};

    model->cycle += SMI_CYCLES;
    if (model->lbr.debugctl & DEBUGCTL_FREEZE_IN_SMM)
        return;
    for (uint64_t branch = 0; branch < SMM_BRANCHES && !is_arch(model); branch++) {
        step.from = SMRAM_BASE + 0x40 * branch;
        step.to = step.from + 0x30;
        model_record(model, &step, false);
    }
    step = (struct model_step){.kind = MODEL_FAR, .from = SMRAM_BASE + 0x100, .to = resume, .length = 2};
    step.from_ring = step.to_ring = before->to_ring;
    if (is_arch(model))
        step.from = resume;
    model_record(model, &step, false);
}

void model_fill_stack(struct model *model)
{
    for (uint64_t count = 0; model->lbr.depth > 0 && count < model->lbr.depth + 3; count++) {
        const uint64_t from = OLD_CODE_BASE + 0x100 * count;

        insert(model, (struct model_step){.kind = MODEL_COND, .from = from, .to = from + 0x80}, count % 3 == 0);
    }
    model->lbr.last_exception = model->lbr.last_branch;
}
