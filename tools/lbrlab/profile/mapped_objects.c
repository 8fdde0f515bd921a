#include "tools/lbrlab/profile/mapped_objects.h"

#include <string.h>

#include "tools/lbrlab/common/memory.h"

#define KERNEL_PATH "[kernel.kallsyms]"
#define UPPER_HALF  (UINT64_C(1) << 63)

static bool names_kernel(const struct perf_change *change)
{
    return change->in_kernel &&
           (text_starts_with(change->path, KERNEL_PATH) || text_starts_with(basename(change->path), "vmlinux"));
}

/* Old versions of perf begin the kernel's mapping far too low, where it would claim users' addresses. */
static void trim_kernel(struct object_mapping *mapping)
{
    const uint64_t first = mapping->offset != 0 ? mapping->offset & ~(uint64_t)PAGE_MASK : UPPER_HALF;

    if (first > mapping->start && first - mapping->start < mapping->size) {
        mapping->size -= first - mapping->start;
        mapping->start = first;
    }
}

static void map_kernel(struct object_mapping *mapping, const struct perf_change *change)
{
    struct object_file *object = mapping->object;

    object->kind = names_kernel(change) ? OBJECT_KERNEL : OBJECT_MODULE;
    if (object->kind == OBJECT_KERNEL) {
        trim_kernel(mapping);
        if (object->anchor == NULL)
            object->anchor =
                text_starts_with(change->path, KERNEL_PATH) ? intern(change->path + strlen(KERNEL_PATH)) : "_text";
    }
}

/* As in perf, each is an object of its own, whose path is the symbol's name. */
static void map_kernel_symbol(const struct object_mapping *mapping)
{
    mapping->object->kind = OBJECT_MEMORY;
    mapping->object->memory_size = mapping->size;
}

static bool has_no_file(const char *path)
{
    return (path[0] != '/' && !text_equal(path, "[vdso]")) || text_starts_with(path, "//anon") ||
           text_starts_with(path, "/dev/zero") || text_starts_with(path, "/anon_hugepage");
}

static struct object_file *object_of_change(struct object_store *store, const struct perf_change *change,
                                            const struct build_id *id)
{
    return object_store_get(store, names_kernel(change) ? KERNEL_PATH : change->path, id);
}

struct object_mapping mapping_of_change(struct object_store *store, const struct perf_change *change)
{
    const struct build_id id = build_id_from(change->build_id, sizeof change->build_id);
    struct object_mapping mapping = {.start = change->start,
                                     .size = change->size,
                                     .offset = change->offset,
                                     .object = object_of_change(store, change, &id)};

    if (change->kind == CHANGE_KERNEL_SYMBOL)
        map_kernel_symbol(&mapping);
    else if (change->in_kernel)
        map_kernel(&mapping, change);
    else if (has_no_file(change->path))
        mapping.object->kind = OBJECT_MEMORY;
    return mapping;
}

void set_build_id(struct object_store *store, const struct perf_change *change)
{
    object_of_change(store, change, &(struct build_id){0})->build_id =
        build_id_from(change->build_id, sizeof change->build_id);
}
