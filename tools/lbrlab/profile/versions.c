#include "tools/lbrlab/profile/versions.h"

#include <string.h>

#include "tools/lbrlab/profile/probes.h"

struct version {
    struct probe_key key;
    struct object_file *object;
};

struct choice {
    struct object_file *object;
    size_t misfits;
};

static bool is_in_doubt(struct object_file *object)
{
    if (!object->mapped || object->kind != OBJECT_PROGRAM || object->inode == 0)
        return false;
    if (object->listed_count > 1)
        return true;
    /* With no id listed, a lone inode has its own build id, or is tested by fit.h. */
    if (object->listed_count == 0 && (!object->has_several_inodes || build_id_is_set(&object->build_id)))
        return false;
    object_find_file(object);
    if (object_code_kind(object) == CODE_NONE)
        return false;
    return object->has_several_inodes ||
           (text_equal(object->file->path, object->path) && object->file->inode != object->inode);
}

static struct object_file *lost_version(const struct probe_key *key)
{
    struct object_file *lost = object_store_get_version(key->object->store, key->object->path, key->inode);

    lost->mapped = lost->searched = true;
    lost->warning = intern_format("%s with inode %lu has no symbols or code: its records fit no file that was found, "
                                  "as when one is replaced while it runs; name it with --elf",
                                  lost->path, key->inode);
    return lost;
}

static void consider(struct choice *choice, const struct probe_set *set, struct object_file *candidate)
{
    object_find_file(candidate);

    const struct code_fit fit = try_probes(set, candidate);

    if (is_good_fit(fit) && fit.misfits < choice->misfits)
        *choice = (struct choice){.object = candidate, .misfits = fit.misfits};
}

static struct object_file *choose_object(const struct probe_set *set)
{
    struct object_file *object = set->key.object;
    struct object_store *store = object->store;
    struct choice choice = {.misfits = SIZE_MAX};

    consider(&choice, set, object);
    for (size_t i = 0; i < object->listed_count; i++)
        consider(&choice, set, object_store_get(store, object->path, &object->listed_ids[i]));
    for (size_t i = 0; i < store->named_count; i++) {
        if (text_equal(basename(store->files[i]->path), basename(path_before_deletion(object->path))))
            consider(&choice, set, object_store_get(store, object->path, &store->files[i]->build_id));
    }
    if (choice.object == NULL)
        return lost_version(&set->key);
    choice.object->mapped = true;
    return choice.object;
}

static void take_version(void *versions, struct object_mapping *mapping)
{
    const struct version *version =
        key_map_find(versions, &(struct probe_key){.object = mapping->object, .inode = mapping->inode});

    if (version != NULL)
        mapping->object = version->object;
}

void separate_versions(struct stack_source *source)
{
    struct key_map doubted = KEY_MAP(struct object_file *, sizeof(struct object_file *));
    struct key_map versions = KEY_MAP(struct version, sizeof(struct probe_key));

    for (size_t i = 0; i < source->store.objects.count; i++) {
        struct object_file *object = key_map_item(&source->store.objects, i);

        if (is_in_doubt(object))
            key_map_get(&doubted, &object, NULL);
    }

    struct key_map sets = gather_probes(source, &doubted, true);

    for (size_t i = 0; i < sets.count; i++) {
        const struct probe_set *set = key_map_item(&sets, i);

        if (set->key.inode != 0)
            ((struct version *)key_map_get(&versions, &set->key, NULL))->object = choose_object(set);
    }
    process_table_edit_mappings(&source->processes, take_version, &versions);
    key_map_clear(&sets);
    key_map_clear(&versions);
    key_map_clear(&doubted);
}
