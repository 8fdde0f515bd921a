/* The faults that only a hypervisor has: what it does to the stack at an exit, in a pause, and with reserved bits. */
#include "qemu/model/rules/state.h"

#include <string.h>

#define HOST_CODE      UINT64_C(0xFFFFFFFFC0A51000)
#define SIGN_EXTENSION (BIT(61) - BIT(48))

enum {
    LONG_PAUSE_NS = 20 * 1000 * 1000,
    DEPTH_STEP = 8,
};

static void lose_records(struct model *model)
{
    memset(model->lbr.entries, 0, sizeof model->lbr.entries);
}

void model_exit(struct model *model, enum model_exit reason)
{
    static const enum fault losing_faults[] = {
        [MODEL_EXIT_CPUID] = FAULT_CPUID_LOSES_RECORDS,
        [MODEL_EXIT_IO] = FAULT_IO_LOSES_RECORDS,
        [MODEL_EXIT_HLT] = FAULT_HLT_LOSES_RECORDS,
    };
    static const struct model_step host_call = {
        .kind = MODEL_REL_CALL, .from = HOST_CODE, .to = HOST_CODE + 0x400, .length = 5};

    /* Only then is the caller bound to report every exit. */
    if (!model_lbr_is_recording(model))
        return;
    if (model->faults[losing_faults[reason]])
        lose_records(model);
    if (model->faults[FAULT_EXIT_SPOILS_UPPER_HALF])
        for (size_t index = 0; index < MAX_DEPTH; index++)
            model->lbr.entries[index].from &= ~SIGN_EXTENSION;
    if (model->faults[FAULT_EXIT_RECORDS_HOST])
        model_record(model, &host_call, false);
}

void model_pause(struct model *model, uint64_t nanoseconds)
{
    struct lbr *lbr = &model->lbr;

    if (model_lbr_is_recording(model))
        return;
    lbr->paused_ns += nanoseconds;
    if (lbr->paused_ns >= LONG_PAUSE_NS && (model->faults[FAULT_MIGRATION_LOSES_RECORDS] ||
                                            (model->faults[FAULT_PAUSE_LOSES_FROZEN_RECORDS] && lbr->froze)))
        lose_records(model);
}

uint64_t model_forgive_reserved_bits(const struct model *model, uint32_t msr, uint64_t value)
{
    if (msr == MSR_SELECT && model->faults[FAULT_ACCEPTS_RESERVED_SELECT])
        return value & model->part.select_mask;
    if (msr == MSR_TOS && model->faults[FAULT_ACCEPTS_RESERVED_TOS])
        return value & (model->lbr.depth - 1);
    if (msr == MSR_DEBUGCTL && model->faults[FAULT_ACCEPTS_RESERVED_DEBUGCTL])
        return value & model->part.debugctl_mask;
    if (msr == MSR_ARCH_DEPTH && model->faults[FAULT_ACCEPTS_ANY_DEPTH] && value % DEPTH_STEP != 0)
        return model->lbr.depth;
    return value;
}
