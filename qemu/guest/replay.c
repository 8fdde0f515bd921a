#include "qemu/guest/replay.h"

#include "qemu/guest/guest.h"
#include "qemu/guest/progress.h"
#include "qemu/guest/step.h"

#define FLAG_ALWAYS_SET UINT64_C(2)

enum { BATCH_BLOCKS = 2048 };

/*
 * Makes a step of zeros into that of the block's last instruction, which went to `to`. Returning a step would read
 * better, and is several times as slow.
 */
static inline void describe_last(struct model_step *step, const struct block *block, uint8_t ring, uint64_t to,
                                 uint8_t compare_length)
{
    const bool falls_through = (block->kind == MODEL_COND) & (to == block->next);

    step->kind = falls_through ? MODEL_NOT_TAKEN : block->kind;
    step->from = block->last;
    step->to = to;
    step->length = block->last_length;
    step->from_ring = step->to_ring = ring;
    step->has_immediate = block->has_immediate;
    step->fused_length = block->count > 1 ? block->compare_length[0] : compare_length;
}

/* The allowance has seen to it that these blocks make a quiet stretch. */
void replay_blocks(struct core *core, struct trace *trace, uint32_t oldest, uint32_t end)
{
    static struct model_block batch[BATCH_BLOCKS];
    const uint8_t ring = ring_of(&core->registers);
    const struct block *next = block_at(trace, trace->queue[oldest]);
    uint8_t compare_length = core->compare_length;
    uint64_t instructions = 0;
    size_t count = 0;

    for (uint32_t index = oldest + 1; index < end; index++) {
        const struct block *block = next;

        next = block_at(trace, trace->queue[index]);

        const bool repeats = block->kind == MODEL_PLAIN && next->start == block->last;
        const unsigned retired = block->count - repeats;

        if (retired == 0)
            continue;
        describe_last(&batch[count].last, block, ring, next->start, compare_length);
        batch[count].plain = retired - 1;
        compare_length = block->compare_length[!repeats];
        instructions += retired;
        if (++count == BATCH_BLOCKS) {
            model_retire_blocks(core->model, batch, count);
            count = 0;
        }
    }
    model_retire_blocks(core->model, batch, count);
    progress_note_traced(instructions);
    core->compare_length = compare_length;
}

/* Whether an event after the block, or inside it, can have pushed a frame with that RIP. */
static bool can_have_pushed(const struct core *core, const struct trace *trace, const struct block *block, uint64_t rip)
{
    if (block_holds(block, rip) || rip == block->next || rip == block->target)
        return true;
    if (trace->is_unfinished)
        return false;
    /* These may have gone anywhere, and so also to a handler whose frame has long been there. */
    if (block->kind == MODEL_IRET)
        return core->registers.rip != core->nesting.interrupted_handler;
    return block->kind >= MODEL_FAR || (block->goes_anywhere && core_frame_address(core) != core->nesting.frame);
}

/*
 * A handler's first instruction may also be reached by a branch, by the INT that ends the block, or because QEMU starts
 * that instruction again. Then what lies on the stack is no frame, or an old one.
 */
static bool find_event(struct core *core, const struct trace *trace, const struct block *block, struct frame *frame)
{
    const uint64_t rip = core->registers.rip;

    if (!is_among_handlers(trace->handlers, rip) || rip == block->next ||
        (rip == block->target && block->kind != MODEL_PLAIN))
        return false;
    *frame = core_frame(core);
    if (block->kind == MODEL_INT && frame->rip == block->last + block->last_length)
        return false;
    return (uint16_t)frame->cs != 0 && (frame->flags & FLAG_ALWAYS_SET) && frame->flags <= UINT32_MAX &&
           can_have_pushed(core, trace, block, frame->rip);
}

/* Whether all of the block retired, given that execution went on at `to`, or would have but for an event. */
static bool ran_to_end(const struct trace *trace, const struct block *block, uint64_t to, bool faulted)
{
    if (!block_holds(block, to))
        return true;
    if (faulted || block->kind == MODEL_PLAIN)
        return false;
    return block->marks_end ? !trace->is_unfinished : block->count == 1 || to == block->target;
}

/* Reports the block's instructions that lie before `end`, which is at most its last. */
static void report_start(struct core *core, const struct block *block, uint8_t ring, uint64_t end)
{
    unsigned count = 0;

    for (uint64_t address = block->start; address < end; count++)
        address += block->lengths[count];
    if (count == 0)
        return;
    model_retire_blocks(core->model,
                        &(struct model_block){.last = {.from_ring = ring, .to_ring = ring}, .plain = count - 1}, 1);
    progress_note_traced(count);
    core->compare_length = end == block->last ? block->compare_length[0] : 0;
}

/* The last instruction before a stop may have sent an IPI, or be an STI; we then suppose that interrupts were off. */
static void note_last_instruction(struct core *core, const struct block *block)
{
    struct registers before = core->registers;
    struct instruction instruction;

    core_decode(core, &instruction, block->last, before.cs);
    if (instruction.mnemonic == ZYDIS_MNEMONIC_STI)
        before.flags &= ~FLAG_INTERRUPT;
    interrupts_note_step(core, &instruction, &before);
}

static void report_event(struct core *core, const struct frame *frame)
{
    const enum model_kind kind = step_kind_of_event(core);
    struct instruction at;

    core_decode(core, &at, frame->rip, (uint16_t)frame->cs);
    step_report_event(core, kind, frame, kind == MODEL_DEBUG ? NULL : &at);
}

bool replay_newest(struct core *core, struct trace *trace, uint8_t ring, bool has_stopped)
{
    const struct block *block = newest_block(trace);
    struct frame found;
    const struct frame *frame = find_event(core, trace, block, &found) ? &found : NULL;
    const bool faulted = frame != NULL && step_kind_of_event(core) == MODEL_FAULT;
    const uint64_t to = frame != NULL ? frame->rip : core->registers.rip;
    const bool is_whole = block->count > 0 && ran_to_end(trace, block, to, faulted);

    if (is_whole) {
        struct model_step step = {0};

        describe_last(&step, block, ring, to, core->compare_length);
        step.to_ring = (frame != NULL ? frame->cs : core->registers.cs) & 3;
        report_start(core, block, ring, block->last);
        if (has_stopped && frame == NULL && block->kind == MODEL_PLAIN)
            note_last_instruction(core, block);
        step_report(core, &step);
        core->compare_length = block->compare_length[1];
    } else if (block->count > 0) {
        report_start(core, block, ring, to);
    }
    core->has_halted &= block->count == 0;
    if (frame != NULL)
        report_event(core, frame);
    return !is_whole && !faulted && to < block->last;
}
