#include "qemu/guest/traced_run.h"

#include "qemu/guest/guest.h"
#include "qemu/guest/progress.h"
#include "qemu/guest/replay.h"
#include "qemu/guest/step.h"
#include "qemu/host/process.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    OPCODE_NOP = 0x90,
    /* A run that cannot get so far is not worth starting. */
    LEAST_BLOCKS_RUN = 4 * LONGEST_BLOCK,
    LEAST_BLOCKS_RUN_BRANCHES = 64,
    LEAST_SINGLE_RUN = 3,
    MOST_ALLOWANCE = QUEUE_LENGTH / 2,
    /* From here on there would be little but questions. */
    LEAST_BLOCKS_ALLOWANCE = 256,
};

static bool is_quiet(const struct core *core, uint64_t instructions, uint64_t branches, bool may_change_ring)
{
    return model_is_quiet(core->model,
                          &(struct model_stretch){.instructions = instructions,
                                                  .branches = branches,
                                                  .in_ring_0 = !may_change_ring && ring_of(&core->registers) == 0});
}

bool traced_run_is_possible(struct core *core, enum block_size size)
{
    if (core->guest->tracing.trace == NULL)
        return false;
    if (size == WHOLE_BLOCKS ? !is_quiet(core, LEAST_BLOCKS_RUN, LEAST_BLOCKS_RUN_BRANCHES, false)
                             : !is_quiet(core, LEAST_SINGLE_RUN, 0, false))
        return false;
    return step_no_event_is_due(core) && core_can_fetch(core, 1);
}

static void watch_translations(struct trace *trace)
{
    sem_post(&trace->watch_translations);
    sem_wait(&trace->watches_translations);
}

/* The plugin can ask for that only from a callback, so QEMU is given something new to translate. */
static void discard_translations(struct core *core)
{
    struct trace *trace = core->guest->tracing.trace;

    watch_translations(trace);
    trace->wants_discard = true;
    while (trace->wants_discard)
        core_inject(core, (const uint8_t[]){OPCODE_NOP}, 1, 0, 0);
    watch_translations(trace);
}

static void choose_block_size(struct tracing *tracing, enum block_size size)
{
    if (tracing->block_size != size)
        gdb_monitor("%s %s", tracing->trace->qemu_version >= VERSION(8, 1) ? "one-insn-per-tb" : "singlestep",
                    size == SINGLE_INSTRUCTIONS ? "on" : "off");
    tracing->block_size = size;
}

/* The run ends after a store that sends an IPI, which the model may want to be late. */
static void watch_ipi_register(struct tracing *tracing, uint64_t address)
{
    if (tracing->ipi_register != address && tracing->ipi_register != 0)
        gdb_tell("z2,%" PRIx64 ",4", tracing->ipi_register);
    if (tracing->ipi_register != address && address != 0)
        gdb_tell("Z2,%" PRIx64 ",4", address);
    tracing->ipi_register = address;
}

/* Leaves just that block in the queue, in the half that it did not use. */
static void restart_queue(struct trace *trace, block_number newest)
{
    trace->oldest = trace->oldest == 0 ? QUEUE_LENGTH : 0;
    trace->queue[trace->oldest] = newest;
    trace->queued = trace->oldest + 1;
    trace->is_unfinished = block_at(trace, newest)->marks_end;
}

static void prepare(struct core *core, enum block_size size)
{
    struct tracing *tracing = &core->guest->tracing;
    struct trace *trace = tracing->trace;

    if (!tracing->has_traced_code || arena_is_full(trace))
        discard_translations(core);
    tracing->has_traced_code = true;
    breakpoints_commit(&(struct addresses){0});
    choose_block_size(tracing, size);
    watch_ipi_register(tracing, apic_ipi_register(core));
    core_list_handlers(core, trace->handlers);

    /* The run starts as if after an empty block. Nothing is allowed between runs, so the plugin asks at once. */
    *block_at(trace, START_OF_RUN) = (struct block){.next = core->registers.rip, .target = core->registers.rip};
    restart_queue(trace, START_OF_RUN);
    trace->to_follow = 0;
}

/* The discard waits for the plugin's next callback, so one old block may yet run. None holds a trapped instruction. */
void traced_run_leave(struct tracing *tracing)
{
    if (!tracing->has_traced_code)
        return;
    tracing->trace->wants_discard = true;
    tracing->has_traced_code = false;
    choose_block_size(tracing, WHOLE_BLOCKS);
    watch_ipi_register(tracing, 0);
}

/* The most weight that may follow the block, with room for all but the last instruction of one more; or -1. */
static int64_t allowance_after(const struct core *core, const struct block *block)
{
    const uint64_t least = block->count + (core->guest->tracing.block_size == WHOLE_BLOCKS ? LONGEST_BLOCK - 1U : 0);
    uint64_t quiet = 0; /* the allowance, and one more */

    for (uint64_t more = MOST_ALLOWANCE / 2; more > 0; more /= 2) {
        const uint64_t weight = quiet + more - 1;

        if (is_quiet(core, least + weight, (block->kind != MODEL_PLAIN) + weight / (1 + BRANCH_WEIGHT),
                     block->kind >= MODEL_FAR))
            quiet += more;
    }
    return (int64_t)quiet - 1;
}

/* Only a far transfer or an event changes CS. */
static void learn_arrival(struct core *core, struct trace *trace, struct block *block)
{
    const bool is_handler = is_among_handlers(trace->handlers, block->start);

    core->registers.rip = block->start;
    block->always_asks |= is_handler;
    if (!is_handler && newest_block(trace)->kind < MODEL_FAR)
        return;
    core_glance(core, is_handler ? 0 : block->cs);
    block->cs = core->registers.cs;
}

/* False if the core must stop after the block that it has entered. */
static bool answer_entering(struct core *core, struct trace *trace)
{
    struct block *block = block_at(trace, trace->entered);
    const uint8_t ring = ring_of(&core->registers);

    replay_blocks(core, trace, trace->oldest, trace->queued);
    learn_arrival(core, trace, block);
    replay_newest(core, trace, ring, false);
    progress_note_place(WAY_TRACED, block->start, ring_of(&core->registers));
    restart_queue(trace, trace->entered);
    trace->allowance = allowance_after(core, block);
    return trace->allowance >= (core->guest->tracing.block_size == WHOLE_BLOCKS ? LEAST_BLOCKS_ALLOWANCE : 0) &&
           !arena_is_full(trace);
}

/* If nothing has happened, and no PMI is near, the core goes on while the model catches up. False if not. */
static bool answer_at_once(struct core *core, struct trace *trace)
{
    const struct block *block = block_at(trace, trace->entered);
    const uint32_t oldest = trace->oldest;
    const uint32_t end = trace->queued + 1;
    const uint64_t weight = UINT64_C(2) * (MOST_ALLOWANCE + 2 * LONGEST_BLOCK);

    if (!is_expected(trace, block) || is_among_handlers(trace->handlers, block->start) || arena_is_full(trace) ||
        newest_block(trace)->count == 0 || !is_quiet(core, weight, weight / BRANCH_WEIGHT, false))
        return false;
    trace->queue[end - 1] = trace->entered;
    restart_queue(trace, trace->entered);
    trace->allowance = MOST_ALLOWANCE;
    write_fully(core->guest->tracing.socket, "", 1);
    progress_note_place(WAY_TRACED, block->start, ring_of(&core->registers));
    replay_blocks(core, trace, oldest, end);
    return true;
}

/*
 * The core waits in the plugin, and must not be let go before QEMU's main thread has told it to stop. That thread says
 * nothing then; but between taking the debugger's byte and waiting for the core, it does not sleep.
 */
static void stop_at_next_block(const struct trace *trace)
{
    gdb_interrupt();
    process_await_sleep(trace->qemu_pid);
}

/* QEMU does not stop before an instruction that it starts again, and need not. */
static bool is_overrun(struct trace *trace, bool is_stopping)
{
    const uint64_t start = block_at(trace, trace->entered)->start;

    return trace->question == ASK_TOO_LATE ||
           (is_stopping && trace->question == ASK_ENTERING && !block_holds(newest_block(trace), start));
}

static void answer_plugin(struct core *core)
{
    const struct tracing *tracing = &core->guest->tracing;
    bool is_stopping = false;
    char byte;

    while (!gdb_await_stop(tracing->socket) && read(tracing->socket, &byte, 1) == 1) {
        if (is_overrun(tracing->trace, is_stopping))
            end_run(STATUS_BROKEN, "QEMU did not stop when it was asked to; --step-all does without the plugin");
        memory_flush_tlb(&core->guest->memory);
        core_list_handlers(core, tracing->trace->handlers);
        if (!is_stopping && tracing->trace->question == ASK_ENTERING && answer_at_once(core, tracing->trace))
            continue;

        const bool goes_on = tracing->trace->question == ASK_ENTERING && answer_entering(core, tracing->trace);

        if (!goes_on && !is_stopping)
            stop_at_next_block(tracing->trace);
        is_stopping |= !goes_on;
        if (is_stopping)
            tracing->trace->allowance = 0;
        write_fully(tracing->socket, &byte, 1);
    }
}

/* The plugin can refuse a block only as it is translated. A store to the block makes QEMU translate it again. */
static void forget_refused_block(struct core *core, const struct trace *trace)
{
    struct memory *memory = &core->guest->memory;
    uint8_t first;

    if (trace->to_follow > 0 && memory_peek(memory, &core->registers, trace->refused, &first, 1) == 1)
        memory_poke(memory, &core->registers, trace->refused, &first, 1);
}

unsigned traced_run(struct core *core, enum block_size size)
{
    static const uint8_t loop_to_itself[] = {0xE2, 0xFE};
    struct trace *trace = core->guest->tracing.trace;

    prepare(core, size);
    trace->is_on = true;
    core_start_run(core);
    answer_plugin(core);
    replay_blocks(core, trace, trace->oldest, trace->queued);

    const uint8_t ring = ring_of(&core->registers);

    core_end_run(core);
    trace->is_on = false;
    trace->allowance = 0;
    core_list_handlers(core, trace->handlers);

    const bool restarts = replay_newest(core, trace, ring, true);

    forget_refused_block(core, trace);
    if (restarts && core_can_fetch(core, sizeof loop_to_itself)) {
        /*
         * QEMU will now run one instruction unseen, even before that of a single step. A LOOP to itself uses that up,
         * and is harmless to run twice.
         */
        core_inject(core, loop_to_itself, sizeof loop_to_itself, 0, 0);
        return 1;
    }
    return trace->to_follow;
}
