#include "qemu/guest/replay.h"

#include "qemu/guest/guest.h"
#include "qemu/guest/progress.h"
#include "qemu/guest/step.h"

#define FLAG_ALWAYS_SET UINT64_C(2)

enum { BATCH_BLOCKS = 2048 };

/* The other fields must be zero. To set these in place is several times as fast as to copy a whole step. */
static inline void describe_last(struct model_step *step, const struct block *block, uint8_t ring, uint64_t to,
                                 uint8_t compare_length)
{
    step->kind = (block->kind == MODEL_COND) & (to == block->next) ? MODEL_NOT_TAKEN : block->kind;
    step->from = block->last;
    step->to = to;
    step->length = block->last_length;
    step->from_ring = step->to_ring = ring;
    step->has_immediate = block->has_immediate;
    step->fused_length = block->count > 1 ? block->compare_length[0] : compare_length;
}

/* The budget has seen to it that these blocks make a quiet stretch. */
void replay_queue(struct core *core, struct trace *trace)
{
    static struct model_block batch[BATCH_BLOCKS];
    const uint8_t ring = ring_of(&core->registers);
    const uint32_t queued = trace->queued;
    const struct block *next = block_at(trace, trace->queue[0]);
    uint8_t compare_length = core->compare_length;
    uint64_t instructions = 0;
    size_t count = 0;

    for (uint32_t index = 1; index < queued; index++) {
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
    progress_note_instructions(instructions);
    core->compare_length = compare_length;
    trace->queue[0] = trace->queue[queued - 1];
    trace->queued = 1;
}

static bool is_inside(const struct block *block, uint64_t address)
{
    return address >= block->start && address <= block->last;
}

static bool can_come_to(const struct trace *trace, const struct block *block, uint64_t address)
{
    return is_inside(block, address) || address == block->next || address == block->target ||
           ((block->goes_anywhere || block->kind >= MODEL_FAR) && !trace->is_unfinished);
}

/*
 * A handler's first instruction may also be reached by a branch, by the INT that ends the block, or because QEMU starts
 * that instruction again. Then what lies on the stack is no frame, or one that this block cannot have led to.
 */
static bool find_event(struct core *core, const struct trace *trace, const struct block *block, struct frame *frame)
{
    const uint64_t rip = core->registers.rip;

    if (!trace_is_handler(trace, rip) || rip == block->next || (rip == block->target && block->kind != MODEL_PLAIN))
        return false;
    *frame = core_frame(core);
    if (block->kind == MODEL_INT && frame->rip == block->last + block->last_length)
        return false;
    return can_come_to(trace, block, frame->rip) && (uint16_t)frame->cs != 0 && (frame->flags & FLAG_ALWAYS_SET) &&
           frame->flags <= UINT32_MAX;
}

/* Whether all of the block retired, given that execution went on at `to`, or would have but for an event. */
static bool ran_to_end(const struct trace *trace, const struct block *block, uint64_t to, bool faulted)
{
    if (!is_inside(block, to))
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
    core->compare_length = end == block->last ? block->compare_length[0] : 0;
}

/* The last instruction before a stop may have enabled interrupts or sent one. It had better be taken to have. */
static void note_last_instruction(struct core *core, const struct block *block)
{
    struct registers before = core->registers;
    struct instruction instruction;

    core_decode(core, &instruction, block->last, before.cs);
    if (instruction.mnemonic == ZYDIS_MNEMONIC_STI)
        before.flags &= ~FLAG_INTERRUPT;
    interrupts_note_step(core, &instruction, &before);
}

bool replay_newest(struct core *core, struct trace *trace, uint8_t ring, bool has_stopped)
{
    const struct block *block = block_at(trace, trace->queue[0]);
    struct frame frame = {0};
    const bool has_event = find_event(core, trace, block, &frame);
    const enum model_kind event = has_event ? step_kind_of_event(core) : MODEL_PLAIN;
    const uint64_t to = has_event ? frame.rip : core->registers.rip;
    const bool is_whole = block->count > 0 && ran_to_end(trace, block, to, event == MODEL_FAULT);

    if (is_whole) {
        struct model_step step = {0};

        describe_last(&step, block, ring, to, core->compare_length);
        report_start(core, block, ring, block->last);
        step.to_ring = (has_event ? frame.cs : core->registers.cs) & 3;
        if (has_stopped && !has_event && block->kind == MODEL_PLAIN)
            note_last_instruction(core, block);
        step_report(core, &step);
        core->compare_length = block->compare_length[1];
    } else if (block->count > 0) {
        report_start(core, block, ring, to);
    }
    core->has_halted &= block->count == 0;
    if (has_event) {
        struct instruction at;

        core_decode(core, &at, frame.rip, (uint16_t)frame.cs);
        step_report_event(core, event, &frame, event == MODEL_DEBUG ? NULL : &at);
    }
    return !is_whole && event != MODEL_FAULT && to < block->last;
}
