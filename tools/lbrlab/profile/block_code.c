#include "tools/lbrlab/profile/block_code.h"

#include "lib/lbrlab.h"
#include "tools/lbrlab/profile/kernel_code.h"
#include "tools/lbrlab/symbols/disassembler.h"

enum {
    LONGEST_UNSEEN_BLOCK = 64 * 1024,
    STRETCH_SIZE = 256,
};

/* What is remembered of the instruction that starts at a byte. */
enum instruction_fact {
    FACT_LENGTH = 15, /* 0 if it cannot be decoded */
    FACT_BRANCH = 1 << 4,
    FACT_ALWAYS_RECORDED = 1 << 5,
    FACT_KNOWN = 1 << 6,
};

struct code_stretch {
    const struct object_file *object;
    uint64_t number;
    uint8_t facts[STRETCH_SIZE];
};

struct key_map decoded_code_empty(void)
{
    return KEY_MAP(struct code_stretch, offsetof(struct code_stretch, facts));
}

/*
 * Whether no block can run past the instruction. A system call does not count, since a recording of one ring may lack
 * it; nor does a call of the next instruction, which Linux drops.
 */
static bool always_leaves_record(const struct lbrlab_instruction *instruction, uint64_t address)
{
    switch (instruction->branch_class) {
    case LBRLAB_CALL:
        return instruction->target != address + instruction->length;
    case LBRLAB_UNCOND:
    case LBRLAB_IND:
    case LBRLAB_IND_CALL:
    case LBRLAB_RET:
        return true;
    default:
        return false;
    }
}

static uint8_t decode(const struct object_file *object, uint64_t address)
{
    size_t size;
    const uint8_t *code = object_code(object, address, &size);
    const enum code_kind kind = object_code_kind(object);
    const struct lbrlab_instruction branch =
        lbrlab_decode(code, size, address, kind == CODE_X86_32 ? LBRLAB_MODE_32 : LBRLAB_MODE_64);

    return (uint8_t)(FACT_KNOWN | instruction_length(kind, code, size) |
                     (branch.branch_class != LBRLAB_UNKNOWN ? FACT_BRANCH : 0) |
                     (!is_patched(object) && always_leaves_record(&branch, address) ? FACT_ALWAYS_RECORDED : 0));
}

/* The file has the code from `address` to `end`. */
static struct block_code follow_code(struct key_map *decoded, const struct object_file *object, uint64_t address,
                                     uint64_t end)
{
    struct block_code block = {.is_possible = true, .instructions = 1, .branches = 1};
    struct code_stretch *stretch = NULL;

    while (address < end) {
        if (stretch == NULL || stretch->number != address / STRETCH_SIZE)
            stretch = key_map_get(decoded, (const uint64_t[]){(uintptr_t)object, address / STRETCH_SIZE}, NULL);

        uint8_t *facts = &stretch->facts[address % STRETCH_SIZE];

        if (*facts == 0)
            *facts = decode(object, address);
        /* An instruction without a length may just be newer than the decoder. */
        if (*facts & FACT_ALWAYS_RECORDED || (*facts & FACT_LENGTH) == 0)
            return (struct block_code){.is_possible = !(*facts & FACT_ALWAYS_RECORDED)};
        block.instructions++;
        block.branches += (*facts & FACT_BRANCH) != 0;
        address += *facts & FACT_LENGTH;
    }
    return address == end ? block : (struct block_code){.is_possible = is_patched(object)};
}

struct block_code block_code_of(struct key_map *decoded, const struct place *start, const struct place *end)
{
    if (start->object != end->object || start->address > end->address)
        return (struct block_code){0};

    const uint64_t length = end->address - start->address;
    struct block_code block = {.is_possible = true};
    size_t size;

    if (object_code(start->object, start->address, &size) != NULL && length < size)
        block = follow_code(decoded, start->object, start->address, end->address);
    block.is_possible &= block.instructions > 0 || length <= LONGEST_UNSEEN_BLOCK;
    return block;
}
