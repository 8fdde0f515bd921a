#include "qemu/plugin/blocks.h"

#include "qemu/x86/instruction.h"

#include <sys/param.h>

/* No instruction starts here. */
#define NOWHERE (UINT64_C(1) << 63)

enum { FIRST_INTERRUPT_VECTOR = 32 };

/* QEMU does not tell the mode, but a branch or a trap that has one length in both modes is the same in both. */
static void decode(struct instruction *instruction, const struct qemu_plugin_insn *insn)
{
    const uint64_t address = qemu_plugin_insn_vaddr(insn);
    const size_t size = MIN(qemu_plugin_insn_size(insn), LONGEST_INSTRUCTION);
    uint8_t copy[LONGEST_INSTRUCTION];
    const void *place = qemu_plugin_insn_data(insn, copy, size);
    const uint8_t *bytes = qemu_plugin_version >= API_WITH_COPIES ? copy : place;

    instruction_decode(instruction, address, bytes, size, true);
    if (instruction->length != size && instruction->undefined_length == 0)
        instruction_decode(instruction, address, bytes, size, false);
    instruction->length = (uint8_t)size;
}

static bool must_be_followed(const struct instruction *instruction, bool is_after_sti)
{
    const uint64_t operand = instruction->operands[0].value;

    if (is_after_sti && instruction_may_keep_shadow(instruction))
        return true;
    /* Addresses do not show whether a branch to the next instruction is taken, or which of INT and a fault it was. */
    if ((instruction->kind == MODEL_COND && operand == next_address(instruction)) ||
        (instruction->mnemonic == ZYDIS_MNEMONIC_INT && operand < FIRST_INTERRUPT_VECTOR))
        return true;
    return instruction->trap != TRAP_NONE || instruction->undefined_length > 0 || instruction->kind == MODEL_INT1 ||
           instruction_sleeps(instruction);
}

/*
 * After a store to a device or to code, QEMU may leave the block, and start another at that store or behind it. A
 * branch to the same place would look alike, so such a block also says when it has come to its end.
 */
static void describe_end(struct block *block, const struct instruction *last, bool starts_with_store)
{
    const enum model_kind kind = last->kind;
    const bool is_direct = kind == MODEL_COND || kind == MODEL_REL_JMP || kind == MODEL_REL_CALL;
    const bool is_far = kind >= MODEL_FAR;
    const uint64_t target = last->operands[0].value;

    block->kind = (uint8_t)kind;
    block->last = last->address;
    block->last_length = last->length;
    block->next = is_far ? NOWHERE : next_address(last);
    block->target = kind == MODEL_PLAIN ? last->address : is_direct ? target : NOWHERE;
    block->weight = (uint16_t)(block->count + (kind != MODEL_PLAIN ? BRANCH_WEIGHT : 0));
    block->has_immediate = instruction_has_pop_count(last);
    block->ends_in_sti = last->mnemonic == ZYDIS_MNEMONIC_STI;
    block->goes_anywhere = kind != MODEL_PLAIN && !is_direct && !is_far;
    block->always_asks |= is_far;
    if (kind != MODEL_PLAIN && block->count > 1)
        block->marks_end = !is_direct || (target > block->start && target <= block->last) ||
                           (target == block->start && starts_with_store);
}

struct block *block_describe(struct trace *trace, const struct qemu_plugin_tb *tb)
{
    const size_t count = qemu_plugin_tb_n_insns(tb);
    const uint64_t start = qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(tb, 0));
    struct block *block = block_at(trace, trace->arena_used);
    const struct block *before = newest_block(trace);
    struct instruction instruction = {0};
    bool starts_with_store = false;

    *block = (struct block){
        .start = start, .count = (uint16_t)count, .always_asks = is_among_handlers(trace->handlers, start)};
    for (size_t index = 0; index < count; index++) {
        decode(&instruction, qemu_plugin_tb_get_insn(tb, index));
        if (must_be_followed(&instruction, index == 0 && before->ends_in_sti) || index == LONGEST_BLOCK) {
            trace->refused = start;
            trace->to_follow = (uint32_t)index + 1;
            return NULL;
        }
        starts_with_store |= index == 0 && instruction.writes_memory;
        block->lengths[index] = instruction.length;
        block->compare_length[0] = block->compare_length[1];
        block->compare_length[1] = instruction_compares(&instruction) ? instruction.length : 0;
    }
    describe_end(block, &instruction, starts_with_store);
    trace->arena_used += (uint32_t)howmany(sizeof *block + count, sizeof trace->arena[0]);
    return block;
}
