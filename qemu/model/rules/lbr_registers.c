/* Reads and writes of the LBR's registers, with the #GPs of each generation. */
#include "qemu/model/rules/state.h"

#include <string.h>

enum {
    MSR_LOW_FROM = 0x40,
    MSR_LOW_TO = 0x60,
    MSR_LER_INFO = 0x1E0,
    MSR_HIGH_FROM = 0x680,
    MSR_HIGH_TO = 0x6C0,
    MSR_HIGH_INFO = 0xDC0,
    MSR_ARCH_INFO = 0x1200,
    MSR_ARCH_CTL = 0x14CE,
    MSR_ARCH_FROM = 0x1500,
    MSR_ARCH_TO = 0x1600,
    ARCH_CTL_BITS = 0x7F000F,
    LOW_BANK_SIZE = 8,
    ARCH_BANK_SIZE = 64,
};

#define RECORD_FLAGS (RECORD_MISPREDICT | RECORD_IN_TRANSACTION | RECORD_ABORT)

enum field {
    FIELD_FROM,
    FIELD_TO,
    FIELD_INFO,
};

enum layout {
    LAYOUT_LOW,
    LAYOUT_HIGH,
    LAYOUT_ARCH,
};

static const struct bank {
    uint32_t base, size;
    enum layout layout;
    enum field field;
} banks[] = {
    {MSR_LOW_FROM, LOW_BANK_SIZE + 1, LAYOUT_LOW, FIELD_FROM}, {MSR_LOW_TO, LOW_BANK_SIZE + 1, LAYOUT_LOW, FIELD_TO},
    {MSR_HIGH_FROM, MAX_DEPTH + 1, LAYOUT_HIGH, FIELD_FROM},   {MSR_HIGH_TO, MAX_DEPTH, LAYOUT_HIGH, FIELD_TO},
    {MSR_HIGH_INFO, MAX_DEPTH + 1, LAYOUT_HIGH, FIELD_INFO},   {MSR_ARCH_FROM, ARCH_BANK_SIZE, LAYOUT_ARCH, FIELD_FROM},
    {MSR_ARCH_TO, ARCH_BANK_SIZE, LAYOUT_ARCH, FIELD_TO},      {MSR_ARCH_INFO, ARCH_BANK_SIZE, LAYOUT_ARCH, FIELD_INFO},
};

static const struct bank *bank_of(uint32_t msr)
{
    for (size_t index = 0; index < sizeof banks / sizeof banks[0]; index++)
        if (msr - banks[index].base < banks[index].size)
            return &banks[index];
    return NULL;
}

static enum layout layout_of(const struct model *model)
{
    if (is_arch(model))
        return LAYOUT_ARCH;
    return has_trait(model, TRAIT_LOW_ADDRESSES) ? LAYOUT_LOW : LAYOUT_HIGH;
}

static bool is_legacy(const struct model *model)
{
    return model->format != FORMAT_NONE && !is_arch(model);
}

/* NULL if this part has no such register. */
static uint64_t *entry_register(struct model *model, const struct bank *bank, uint32_t msr)
{
    const uint32_t index = msr - bank->base;
    const uint32_t depth = model->faults[FAULT_IGNORES_DEPTH] ? model->part.depth : model->lbr.depth;

    if (bank->layout != layout_of(model) || index >= depth)
        return NULL;

    struct entry *entry = &model->lbr.entries[index];

    if (bank->field == FIELD_FROM)
        return &entry->from;
    if (bank->field == FIELD_TO)
        return index == depth - 1 && model->faults[FAULT_GP_ON_LAST_ENTRY] ? NULL : &entry->to;
    return model->format == FORMAT_INFO || model->format >= FORMAT_INFO_LIP ? &entry->info : NULL;
}

bool model_is_lbr_register(uint32_t msr)
{
    return msr == MSR_SELECT || msr == MSR_TOS || msr == MSR_DEBUGCTL || msr == MSR_LER_FROM || msr == MSR_LER_TO ||
           msr == MSR_LER_INFO || msr == MSR_ARCH_CTL || msr == MSR_ARCH_DEPTH || bank_of(msr);
}

static bool is_withheld(const struct model *model)
{
    return model->quirks[QUIRK_NO_LBR_FAULTS] || model->quirks[QUIRK_NO_LBR_IGNORES_WRITES] ||
           model->quirks[QUIRK_NO_LBR_FORMAT_0];
}

/* A hypervisor that keeps the LBR from its guest. Reads count as writes of zero. */
static enum model_access withheld_access(const struct model *model, uint32_t msr, uint64_t value)
{
    if (model->quirks[QUIRK_NO_LBR_IGNORES_WRITES])
        return MODEL_OK;
    if (model->quirks[QUIRK_NO_LBR_FAULTS])
        return msr == MSR_DEBUGCTL && value == 0 ? MODEL_OK : MODEL_GP;
    if (msr == MSR_DEBUGCTL)
        return value & ~(DEBUGCTL_LBR | DEBUGCTL_BTF) ? MODEL_GP : MODEL_OK;
    return msr == MSR_LER_FROM || msr == MSR_LER_TO ? MODEL_OK : MODEL_GP;
}

static enum model_access give(bool exists, uint64_t content, uint64_t *value)
{
    *value = exists ? content : 0;
    return exists ? MODEL_OK : MODEL_GP;
}

enum model_access model_lbr_read(struct model *model, uint32_t msr, uint64_t *value)
{
    const struct lbr *lbr = &model->lbr;

    if (!model_is_lbr_register(msr))
        return MODEL_UNCLAIMED;
    if (is_withheld(model))
        return withheld_access(model, msr, 0);
    switch (msr) {
    case MSR_DEBUGCTL:
        return give(true, lbr->debugctl, value);
    case MSR_SELECT:
        return give(model->part.select_mask != 0, lbr->select, value);
    case MSR_TOS:
        return give(is_legacy(model), lbr->tos, value);
    case MSR_ARCH_CTL:
        return give(is_arch(model), lbr->control, value);
    case MSR_ARCH_DEPTH:
        return give(is_arch(model), lbr->depth, value);
    case MSR_LER_FROM:
        if (model->quirks[QUIRK_LER_CHANGES] && !is_arch(model))
            return give(true, lbr->last_exception.from ^ (1 + model_random_below(model, 0xFFF)), value);
        return give(true, lbr->last_exception.from, value);
    case MSR_LER_TO:
        if (model->quirks[QUIRK_BDM131] && has_trait(model, TRAIT_BROADWELL))
            return give(true, lbr->last_exception.to ^ RECORD_FLAGS, value);
        return give(true, lbr->last_exception.to, value);
    case MSR_LER_INFO:
        return give(is_arch(model), lbr->last_exception.info, value);
    default: {
        const uint64_t *content = entry_register(model, bank_of(msr), msr);

        return give(content != NULL, content ? *content : 0, value);
    }
    }
}

/* The bits of a legacy FROM or TO register that hold no part of the address. */
static uint64_t non_address_bits(const struct model *model, enum field field)
{
    if (field == FIELD_TO)
        return model->format == FORMAT_CYCLES_IN_TO ? ~(BIT(48) - 1) : 0;
    if (model->format == FORMAT_TSX_FLAGS)
        return model_rtm(model) == MODEL_RTM_ABSENT ? RECORD_MISPREDICT : RECORD_FLAGS;
    return model->format == FORMAT_FLAGS || model->format == FORMAT_CYCLES_IN_TO ? RECORD_MISPREDICT : 0;
}

static bool legacy_value_faults(const struct model *model, enum field field, uint64_t value)
{
    if (field == FIELD_INFO)
        return (value & ~(RECORD_FLAGS | 0xFFFF)) != 0 && !model->quirks[QUIRK_LAX_WRITES];

    uint64_t wrong = (value ^ canonical(value)) & ~non_address_bits(model, field);

    if (model->quirks[QUIRK_LAX_WRITES] && !has_trait(model, TRAIT_SKYLAKE))
        wrong &= model->format == FORMAT_TSX_FLAGS && field == FIELD_FROM ? RECORD_FLAGS : 0;
    return wrong != 0;
}

static enum model_access write_entry(struct model *model, uint32_t msr, uint64_t value)
{
    const struct bank *bank = bank_of(msr);
    uint64_t *content = entry_register(model, bank, msr);

    if (!content || (!is_arch(model) && legacy_value_faults(model, bank->field, value)))
        return MODEL_GP;
    if (is_arch(model) && bank->field == FIELD_INFO)
        value &= RECORD_FLAGS | RECORD_CYCLES_VALID | RECORD_TYPE | UINT64_C(0xFF) << 32 | 0xFFFF;
    else if (is_arch(model))
        value = canonical(value);
    *content = model->faults[FAULT_TRUNCATED_WRITES] ? value & UINT32_MAX : value;
    return MODEL_OK;
}

static bool reserved_bits_fault(const struct model *model)
{
    return !model->quirks[QUIRK_LAX_WRITES] || has_trait(model, TRAIT_MEASURED_FAULTS);
}

static enum model_access write_select(struct model *model, uint64_t value)
{
    const uint64_t mask = model->part.select_mask;
    const uint64_t dropped = has_trait(model, TRAIT_SILVERMONT) ? BIT(9) : 0;

    if (mask == 0 || ((value & ~(mask | dropped)) && reserved_bits_fault(model)))
        return MODEL_GP;
    model->lbr.select = value & mask;
    return MODEL_OK;
}

static enum model_access write_tos(struct model *model, uint64_t value)
{
    if (!is_legacy(model) || (value >= model->lbr.depth && reserved_bits_fault(model)))
        return MODEL_GP;
    if (!(model->quirks[QUIRK_TOS_READ_ONLY] && has_trait(model, TRAIT_CORE2)))
        model->lbr.tos = (uint32_t)value & (model->lbr.depth - 1);
    return MODEL_OK;
}

static enum model_access write_depth(struct model *model, uint64_t value)
{
    if (value == 0 || value > MAX_DEPTH || value % 8 != 0 || !(model->part.id.arch_lbr[0] & BIT(value / 8 - 1)))
        return MODEL_GP;
    model->lbr.depth = (uint32_t)value;
    if (!model->faults[FAULT_DEPTH_WRITE_KEEPS_RECORDS])
        memset(model->lbr.entries, 0, sizeof model->lbr.entries);
    return MODEL_OK;
}

static enum model_access store(bool allowed, uint64_t *content, uint64_t value)
{
    if (allowed)
        *content = value;
    return allowed ? MODEL_OK : MODEL_GP;
}

enum model_access model_lbr_write(struct model *model, uint32_t msr, uint64_t value)
{
    struct lbr *lbr = &model->lbr;

    if (!model_is_lbr_register(msr))
        return MODEL_UNCLAIMED;
    if (is_withheld(model))
        return withheld_access(model, msr, value);
    switch (msr) {
    case MSR_DEBUGCTL:
        lbr->owes_pmi_record = false;
        return store(!(value & ~(uint64_t)model->part.debugctl_mask), &lbr->debugctl,
                     is_arch(model) ? value & ~DEBUGCTL_LBR : value);
    case MSR_SELECT:
        return write_select(model, value);
    case MSR_TOS:
        return write_tos(model, value);
    case MSR_ARCH_CTL:
        lbr->owes_pmi_record = false;
        return store(is_arch(model) && !(value & ~(uint64_t)ARCH_CTL_BITS), &lbr->control, value);
    case MSR_ARCH_DEPTH:
        return write_depth(model, value);
    case MSR_LER_FROM:
        return store(is_arch(model) || value == canonical(value), &lbr->last_exception.from, canonical(value));
    case MSR_LER_TO:
        return store(is_arch(model) || value == canonical(value), &lbr->last_exception.to, canonical(value));
    case MSR_LER_INFO:
        return store(is_arch(model), &lbr->last_exception.info, value & (RECORD_FLAGS | RECORD_TYPE));
    default:
        return write_entry(model, msr, value);
    }
}
