#include "tools/lbrlab/symbols/store.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/symbols/search.h"

enum { PAGE_MASK = 4095 };

bool object_store_add_file(struct object_store *store, const char *path, struct text *error)
{
    struct elf_file *file = elf_file_open(path, error);

    if (file == NULL)
        return false;
    store->files = grow_for_one_more(store->files, store->file_count, sizeof(struct elf_file *));
    store->files[store->file_count++] = file;
    store->named_count = store->file_count;
    return true;
}

static void add_id(struct text *text, const struct build_id *id)
{
    text_add(text, "%s", build_id_is_set(id) ? "build id " : "no build id");
    if (build_id_is_set(id))
        build_id_add(text, id);
}

bool object_store_uses_file(const struct object_store *store, size_t index, struct text *why)
{
    const struct elf_file *file = store->files[index];
    const struct object_file *likeliest = NULL;

    for (size_t i = 0; i < store->object_count; i++) {
        const struct object_file *object = store->objects[i];

        if (!object->mapped)
            continue;
        if (file_matches_object(file, object))
            return true;
        if (text_equal(object_name(object), basename(file->path)) ||
            (likeliest == NULL && object->kind == OBJECT_BENCHMARK))
            likeliest = object;
    }
    text_add(why, "it has ");
    add_id(why, &file->build_id);
    if (likeliest == NULL) {
        text_add(why, ", and no mapping has that build id, or failing one, its name");
    } else {
        text_add(why, ", but the recorded %s has ", likeliest->path);
        add_id(why, &likeliest->build_id);
    }
    return false;
}

static int compare_objects(const void *left_item, const void *right_item)
{
    const struct object_file *left = left_item, *right = right_item;
    const int order = strcmp(left->path, right->path);

    return order != 0 ? order : memcmp(left->own_id.bytes, right->own_id.bytes, sizeof left->own_id.bytes);
}

struct object_file *object_store_get(struct object_store *store, const char *path, const struct build_id *id)
{
    struct object_file *object = must_have(malloc(sizeof *object));

    *object = (struct object_file){.store = store, .path = must_have(strdup(path)), .own_id = *id, .build_id = *id};

    struct object_file *found = *(struct object_file **)must_have(tsearch(object, &store->tree, compare_objects));

    if (found != object) {
        free(object->path);
        free(object);
        return found;
    }
    store->objects = grow_for_one_more(store->objects, store->object_count, sizeof(struct object_file *));
    store->objects[store->object_count++] = object;
    return object;
}

static void free_object(void *item)
{
    struct object_file *object = item;

    line_index_close(object->lines);
    symbol_table_clear(&object->symbols);
    symbol_table_clear(&object->variables);
    free(object->anchor);
    free(object->path);
    free(object);
}

void object_store_clear(struct object_store *store)
{
    tdestroy(store->tree, free_object);
    for (size_t i = 0; i < store->file_count; i++)
        elf_file_close(store->files[i]);
    free(store->files);
    free(store->objects);
    strings_clear(&store->doubts);
    strings_clear(&store->missing);
    *store = (struct object_store){0};
}

static uint64_t link_address_of(const struct elf_file *file, uint64_t offset)
{
    for (size_t i = 0; file != NULL && i < file->code_count; i++) {
        const struct code_extent *code = &file->code[i];
        /* Mappings are of whole pages. */
        const uint64_t first = code->file_offset & ~(uint64_t)PAGE_MASK;

        if (offset >= first && offset <= ((code->file_offset + code->size - 1) | PAGE_MASK))
            return offset - code->file_offset + code->address;
    }
    return offset;
}

struct place object_locate(const struct object_mapping *mapping, uint64_t address)
{
    struct object_file *object = mapping->object;

    if (!object->sought)
        object_seek(object);
    if (object->kind == OBJECT_PROGRAM)
        address = link_address_of(object->file, address - mapping->start + mapping->offset);
    else if (object->kind == OBJECT_MODULE)
        address -= mapping->start;
    else if (object->kind == OBJECT_KERNEL && object->symbols.anchor_address != 0 && mapping->offset != 0)
        address += object->symbols.anchor_address - mapping->offset;
    return object_place(object, address);
}
