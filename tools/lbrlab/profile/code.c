#include "tools/lbrlab/profile/code.h"

#include "tools/lbrlab/profile/kernel_code.h"

static enum lbrlab_mode mode_of(const struct object_file *object)
{
    return object_code_kind(object) == CODE_X86_32 ? LBRLAB_MODE_32 : LBRLAB_MODE_64;
}

enum lbrlab_class class_from_code(const struct place *from, const struct place *to, uint64_t from_address,
                                  uint64_t to_address)
{
    const struct lbrlab_handler entry_point = {.address = to_address, .events_only = true, .any_vector = true};
    struct lbrlab_branch branch = {.from = from_address, .to = to_address, .mode = mode_of(from->object)};

    branch.bytes = object_code(from->object, from->address, &branch.size);
    if (branch.bytes == NULL)
        return LBRLAB_UNKNOWN;
    if (is_entry_point(to))
        return lbrlab_classify_exact(&branch, &entry_point, 1).branch_class;
    if (is_patched(from->object))
        return class_in_patched_code(&branch, from, to);
    return lbrlab_classify_exact(&branch, NULL, 0).branch_class;
}
