/*
 * Many steps at once, with the result of taking them one by one. Every branch meets the predictor and the counters. But
 * most records of a long stretch are overwritten before it ends, so only those that may last are made.
 */
#include "qemu/model/switches.h"

bool model_is_quiet(const struct model *model, const struct model_stretch *stretch)
{
    return !model->minds_exits && model->smi.steps_left == 0 && model->nmi.steps_left == 0 &&
           model->state.cpu.most_interrupt_delay == 0 && rule_is_quiet(&model->state, stretch);
}

static uint32_t recorded_kinds(const struct state *state, uint8_t ring)
{
    uint32_t kinds = 0;

    for (enum model_kind kind = MODEL_PLAIN; kind < MODEL_FAR; kind++) {
        const struct model_step step = {.kind = kind, .length = 1, .from_ring = ring, .to_ring = ring};
        const unsigned decision = rule_decide(state, &step);

        if ((decision & IS_SEEN) && (decision & IS_RECORDABLE) && rule_filter_passes(state, &step))
            kinds |= KIND(kind);
    }
    return kinds;
}

/* How many blocks leave nothing on the stack. The record before the oldest counts, as cycles are counted from it. */
static size_t overwritten_blocks(const struct state *state, const struct model_block *blocks, size_t count,
                                 uint32_t recorded)
{
    if (state->settings.call_stack)
        return 0;
    for (uint64_t kept = 0; count > 0 && kept <= state->settings.depth; count--)
        kept +=
            is_among(blocks[count - 1].last.kind, recorded) && !is_zero_length(&blocks[count - 1].last, MODEL_REL_CALL);
    return count;
}

static void count_tally(struct state *state, struct tally *tally, uint8_t ring, uint32_t recorded)
{
    for (enum model_kind kind = MODEL_PLAIN; kind < MODEL_FAR; kind++)
        for (unsigned mispredicted = 0; mispredicted <= 1; mispredicted++) {
            const struct outcome outcome = {.steps = tally->steps[kind][mispredicted],
                                            .cycles = tally->cycles,
                                            .mispredicted = mispredicted,
                                            .inserted = is_among(kind, recorded)};

            if (outcome.steps == 0)
                continue;
            if (outcome.inserted)
                rule_pass_entries(state, outcome.steps);
            rule_count(state, &(struct model_step){.kind = kind, .from_ring = ring}, &outcome);
            tally->cycles = 0;
        }
}

/* Only those of the kinds in `made` go through the pipeline. */
static void retire_some(struct model *model, const struct model_block *block, const struct model_block *end,
                        uint32_t recorded, uint32_t made)
{
    while (block < end) {
        const uint8_t ring = block->last.from_ring;
        struct tally tally;

        block = rule_execute_blocks(&model->state, block, end, made, &tally);
        count_tally(&model->state, &tally, ring, recorded);
        if (block < end)
            model_retire(model, &block++->last);
    }
}

static void retire_each(struct model *model, const struct model_block *block)
{
    const uint8_t ring = block->last.from_ring;

    for (unsigned index = 0; index < block->plain; index++)
        model_retire(model, &(struct model_step){.kind = MODEL_PLAIN, .from_ring = ring, .to_ring = ring});
    model_retire(model, &block->last);
}

void model_retire_blocks(struct model *model, const struct model_block *blocks, size_t count)
{
    const uint32_t recorded = count > 0 ? recorded_kinds(&model->state, blocks->last.from_ring) : 0;

    if (model->minds_each_step) {
        for (size_t index = 0; index < count; index++)
            retire_each(model, &blocks[index]);
    } else if (model->switch_count > 0) {
        retire_some(model, blocks, blocks + count, recorded, ~KIND(MODEL_PLAIN));
    } else {
        const struct model_block *lasting = blocks + overwritten_blocks(&model->state, blocks, count, recorded);

        retire_some(model, blocks, lasting, recorded, 0);
        retire_some(model, lasting, blocks + count, recorded, recorded);
    }
}
