#include "qemu/guest/raw_stack.h"

#include <string.h>

#define LEAF_RAW_STACK UINT32_C(0x40000001)
#define MAGIC_NUMBER   UINT32_C(0x52424C76) /* "vLBR"; a guest that only lists the leaves must not be written to */
#define BAD_BUFFER     UINT32_MAX

struct raw_entry {
    uint64_t from, to;
    uint8_t has_type, type, in_transaction, abort, size, unused[11];
    uint8_t bytes[16];
};

_Static_assert(MODEL_MOST_BRANCHES * sizeof(struct raw_entry) <= PAGE_BYTES, "the stack must fit in the guest's page");

void raw_stack_note_pmi(struct raw_stack *stack, const struct model *model)
{
    if (stack->pmi_count++ == 0)
        stack->count = model_read_stack(model, stack->branches);
}

bool raw_stack_answer(struct raw_stack *stack, struct registers *registers, struct memory *memory)
{
    uint64_t *gpr = registers->gpr;

    if ((uint32_t)gpr[RAX] != LEAF_RAW_STACK || (uint32_t)gpr[RCX] != MAGIC_NUMBER)
        return false;

    uint8_t *buffer = gpr[RDI] % PAGE_BYTES == 0 ? memory_at(memory, registers, gpr[RDI], ACCESS_WRITE) : NULL;

    for (size_t index = 0; buffer != NULL && index < stack->count; index++) {
        const struct model_branch *branch = &stack->branches[index];
        struct raw_entry entry = {.from = branch->from,
                                  .to = branch->to,
                                  .has_type = branch->has_type,
                                  .type = branch->type,
                                  .in_transaction = branch->in_transaction,
                                  .abort = branch->abort};

        entry.size = (uint8_t)memory_peek(memory, registers, branch->from, entry.bytes, sizeof entry.bytes - 1);
        memcpy(buffer + index * sizeof entry, &entry, sizeof entry);
    }
    gpr[RAX] = buffer != NULL ? stack->count : BAD_BUFFER;
    gpr[RBX] = stack->pmi_count;
    gpr[RCX] = gpr[RDX] = 0;
    if (buffer != NULL)
        stack->count = stack->pmi_count = 0;
    return true;
}
