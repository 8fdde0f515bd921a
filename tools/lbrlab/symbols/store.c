#include "tools/lbrlab/symbols/store.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/symbols/kallsyms.h"
#include "tools/lbrlab/symbols/search.h"

bool object_store_add_file(struct object_store *store, const char *path, struct error *error)
{
    struct elf_file *file = elf_file_open(path, error);

    if (file == NULL)
        return false;
    APPEND(store->files, store->file_count, file);
    store->named_count = store->file_count;
    return true;
}

bool object_store_uses_file(const struct object_store *store, const char *path, struct error *why)
{
    struct elf_file *const *named = store->files;
    const struct object_file *likeliest = NULL;

    while (!text_equal((*named)->path, path))
        named++;
    for (size_t i = 0; i < store->objects.count; i++) {
        const struct object_file *object = key_map_item(&store->objects, i);

        if (!object->mapped)
            continue;
        if (file_matches_object(*named, object))
            return true;
        if (text_equal(object_name(object), basename(path)) || (likeliest == NULL && object->kind == OBJECT_BENCHMARK))
            likeliest = object;
    }
    error_add(why, "it has %s", build_id_phrase(&(*named)->build_id));
    if (likeliest == NULL)
        return error_add(why, ", and no mapping has that build id, or failing one, its name");
    return error_add(why, ", but the recorded %s has %s", likeliest->path, build_id_phrase(&likeliest->build_id));
}

static struct object_file *get_object(struct object_store *store, const char *path, const struct build_id *id,
                                      uint64_t version)
{
    bool added;
    struct object_file *object =
        string_map_get(&store->objects, intern_format("%s %lx %s", build_id_digits(id), version, path), &added);

    if (added)
        *object = (struct object_file){.key = object->key, .store = store, .path = intern(path), .build_id = *id};
    return object;
}

struct object_file *object_store_get(struct object_store *store, const char *path, const struct build_id *id)
{
    return get_object(store, path, id, 0);
}

struct object_file *object_store_get_version(struct object_store *store, const char *path, uint64_t version)
{
    return get_object(store, path, &(struct build_id){0}, version);
}

void object_store_clear(struct object_store *store)
{
    for (size_t i = 0; i < store->objects.count; i++) {
        struct object_file *object = key_map_item(&store->objects, i);

        object_drop_file(object);
        free(object->listed_ids);
    }
    for (size_t i = 0; i < store->file_count; i++)
        elf_file_close(store->files[i]);
    kallsyms_free(store->kallsyms);
    key_map_clear(&store->objects);
    free(store->files);
    free(store->loaded);
}

/* Segments may share a page of the file, and so their mappings overlap; but a byte is in only one. */
uint64_t program_link_address(const struct elf_file *file, const struct object_mapping *mapping, uint64_t address)
{
    const uint64_t offset = address - mapping->start + mapping->offset;
    uint64_t in_padding = offset;

    for (size_t i = 0; file != NULL && i < file->code_count; i++) {
        const struct code_extent *code = &file->code[i];
        const uint64_t linked = offset - code->file_offset + code->address;

        if (offset - code->file_offset < code->size)
            return linked;
        if ((offset | PAGE_MASK) >= code->file_offset && offset <= ((code->file_offset + code->size - 1) | PAGE_MASK))
            in_padding = linked;
    }
    return in_padding;
}

struct place object_locate(const struct object_mapping *mapping, uint64_t address)
{
    struct object_file *object = mapping->object;

    if (!object->loaded)
        object_load(object);
    if (object->kind == OBJECT_PROGRAM)
        address = program_link_address(object->file, mapping, address);
    else if (object->kind == OBJECT_MODULE || object->kind == OBJECT_KERNEL_SYMBOL)
        address -= mapping->start;
    else if (object->kind == OBJECT_KERNEL && object->symbols.anchor_address != 0 && mapping->offset != 0)
        address += object->symbols.anchor_address - mapping->offset;
    return object_place(object, address);
}
