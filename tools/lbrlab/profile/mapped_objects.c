#include "tools/lbrlab/profile/mapped_objects.h"

#include <string.h>
#include <sys/param.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/symbols/jit_map.h"
#include "tools/lbrlab/symbols/search.h"

#define KERNEL_PATH "[kernel.kallsyms]"
#define UPPER_HALF  (UINT64_C(1) << 63)

enum { MOST_IDS_OF_A_PATH = 256 };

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

    trim_kernel(mapping);
    object->kind = OBJECT_KERNEL;
    object->store->kernel = object;
    if (object->anchor != NULL)
        return;
    object->anchor = text_starts_with(change->path, KERNEL_PATH) ? intern(change->path + strlen(KERNEL_PATH)) : "_text";
    object->load_address = mapping->offset;
}

/* As in perf, a BPF program is an object of its own, whose path is the symbol's name. */
static void map_kernel_part(const struct object_mapping *mapping, enum object_kind kind)
{
    struct object_file *object = mapping->object;

    object->kind = kind;
    object->load_address = mapping->start;
    object->memory_size = MAX(object->memory_size, mapping->size);
}

static void map_program(const struct object_mapping *mapping)
{
    struct object_file *object = mapping->object;

    if (object->inode == 0)
        object->inode = mapping->inode;
    object->has_several_inodes |= mapping->inode != 0 && mapping->inode != object->inode;
}

static bool has_no_file(const char *path)
{
    return (path[0] != '/' && !text_starts_with(path, "[vdso")) || text_starts_with(path, "//anon") ||
           text_starts_with(path, "/dev/zero") || text_starts_with(path, "/anon_hugepage") ||
           text_starts_with(path, "/SYSV");
}

/* The object of the process's JIT, if it has one and the mapping may be its code. */
static struct object_file *jit_of(struct object_store *store, const struct perf_change *change)
{
    const bool is_memory = has_no_file(change->path) || text_starts_with(change->path, "/memfd:");
    const char *map = is_memory && !change->in_kernel ? jit_map_of(store, change->pid) : NULL;

    return map != NULL ? object_store_get(store, map, &(struct build_id){0}) : NULL;
}

/* A mapping's own build id says which file it is, even after another has taken the name. */
static struct object_file *object_of_change(struct object_store *store, const struct perf_change *change,
                                            const struct build_id *id)
{
    if (names_kernel(change))
        return object_store_get(store, KERNEL_PATH, id);
    return object_store_get(store, build_id_is_set(id) ? path_before_deletion(change->path) : change->path, id);
}

struct object_mapping mapping_of_change(struct object_store *store, const struct perf_change *change)
{
    const struct build_id id = build_id_from(change->build_id, sizeof change->build_id);
    struct object_file *jit = build_id_is_set(&id) ? NULL : jit_of(store, change);
    struct object_mapping mapping = {.start = change->start,
                                     .size = change->size,
                                     .offset = change->offset,
                                     .inode = change->inode,
                                     .object = jit != NULL ? jit : object_of_change(store, change, &id)};

    if (change->kind == CHANGE_KERNEL_SYMBOL)
        map_kernel_part(&mapping, OBJECT_KERNEL_SYMBOL);
    else if (names_kernel(change))
        map_kernel(&mapping, change);
    else if (change->in_kernel)
        map_kernel_part(&mapping, OBJECT_MODULE);
    else if (jit != NULL)
        jit->kind = OBJECT_JIT;
    else if (has_no_file(change->path))
        mapping.object->kind = OBJECT_MEMORY;
    else
        map_program(&mapping);
    return mapping;
}

void set_build_id(struct object_store *store, const struct perf_change *change)
{
    struct object_file *object = object_of_change(store, change, &(struct build_id){0});

    object->build_id = build_id_from(change->build_id, sizeof change->build_id);
    for (size_t i = 0; i < object->listed_count; i++) {
        if (build_id_equal(&object->listed_ids[i], &object->build_id))
            return;
    }
    if (object->listed_count < MOST_IDS_OF_A_PATH)
        APPEND(object->listed_ids, object->listed_count, object->build_id);
}
