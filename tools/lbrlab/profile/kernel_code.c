#include "tools/lbrlab/profile/kernel_code.h"

#include <string.h>

#include "tools/lbrlab/symbols/store.h"

enum { SHORTEST_NEAR_BRANCH = 5, DISPLACEMENT_SIZE = 4 };

bool is_patched(const struct object_file *object)
{
    return object != NULL && (object->kind == OBJECT_KERNEL || object->kind == OBJECT_MODULE);
}

/* As Linux has named them since 5.8. */
static bool is_entry_name(const char *name)
{
    return text_starts_with(name, "asm_exc_") || text_starts_with(name, "asm_sysvec_") ||
           text_starts_with(name, "asm_fred_entrypoint_") || text_equal(name, "asm_int80_emulation");
}

bool is_entry_point(const struct place *place)
{
    if (place->symbol == NULL || place->object->kind != OBJECT_KERNEL)
        return false;

    const char *name = place->symbol->linker_name;

    /* These two are tables, with a stub for each device's vector. */
    return text_equal(name, "irq_entries_start") || text_equal(name, "spurious_entries_start") ||
           (place->address == place->symbol->start && is_entry_name(name));
}

/* Whether a place that is no known entry point may still be one. */
static bool may_hide_entry_point(const struct place *place)
{
    struct object_file *object = place->object;

    if (object == NULL || object->kind != OBJECT_KERNEL)
        return object == NULL;
    for (size_t i = 0; !object->sought_entry_points && i < object->symbols.count; i++)
        object->names_entry_points |= is_entry_name(object->symbols.symbols[i].linker_name);
    object->sought_entry_points = true;
    return !object->names_entry_points;
}

/* Jump labels and tracing put their branches over these: 90 or 0F 1F, after any number of 66. */
static bool is_nop(const uint8_t *bytes, size_t size)
{
    while (size > 1 && *bytes == 0x66) {
        bytes++;
        size--;
    }
    return bytes[0] == 0x90 || (size > 1 && bytes[0] == 0x0F && bytes[1] == 0x1F);
}

static const char *name_at(const struct place *place)
{
    return place->symbol != NULL ? place->symbol->linker_name : "";
}

/* The file has a direct branch with a displacement of four bytes, which the kernel did not take to that target. */
static enum lbrlab_class class_of_redirected(const struct lbrlab_instruction *in_file, const struct place *from,
                                             const struct place *to)
{
    const enum lbrlab_class as_written = in_file->branch_class;
    const char *import = object_relocation(from->object, from->address + in_file->length - DISPLACEMENT_SIZE, 1);
    const struct place target = object_place(from->object, in_file->target);
    const char *name = import != NULL ? import : name_at(&target);
    const bool enters_thunk = strstr(name_at(to), "_thunk") != NULL && to->address == to->symbol->start;

    /* A thunk that the CPU does not need is replaced by the instruction that it stands for, or by another thunk. */
    if (text_equal(name, "__x86_return_thunk") && as_written == LBRLAB_UNCOND)
        return enters_thunk ? as_written : LBRLAB_RET;
    if (text_starts_with(name, "__x86_indirect_thunk_")) {
        if (enters_thunk || as_written == LBRLAB_COND)
            return as_written;
        return as_written == LBRLAB_CALL ? LBRLAB_IND_CALL : LBRLAB_IND;
    }
    if (import != NULL)
        return as_written;
    if (may_hide_entry_point(to))
        return LBRLAB_UNKNOWN;
    /* A static call gets another function. But a jump to none becomes a return, which leads to no function's start. */
    return as_written != LBRLAB_UNCOND || (to->symbol != NULL && to->address == to->symbol->start) ? as_written
                                                                                                   : LBRLAB_UNKNOWN;
}

enum lbrlab_class class_in_patched_code(const struct lbrlab_branch *branch, const struct place *from,
                                        const struct place *to)
{
    const struct lbrlab_handler elsewhere = {.address = ~branch->to};
    const struct lbrlab_result result = lbrlab_classify_exact(branch, &elsewhere, !may_hide_entry_point(to));
    const struct lbrlab_instruction in_file = lbrlab_decode(branch->bytes, branch->size, from->address, branch->mode);

    if (result.reason == LBRLAB_REASON_INSTRUCTION)
        return result.branch_class;
    if (in_file.has_target && in_file.length >= SHORTEST_NEAR_BRANCH)
        return class_of_redirected(&in_file, from, to);
    return is_nop(branch->bytes, branch->size) ? LBRLAB_UNKNOWN : result.branch_class;
}
