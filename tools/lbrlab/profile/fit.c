#include "tools/lbrlab/profile/fit.h"

#include "tools/lbrlab/profile/probes.h"

void fit_find_files(struct stack_source *source)
{
    for (size_t i = 0; i < source->store.objects.count; i++) {
        struct object_file *object = key_map_item(&source->store.objects, i);

        if (object->mapped && object->kind == OBJECT_PROGRAM && !build_id_is_set(&object->build_id))
            object_find_file(object);
    }
}

bool fit_test_files(struct stack_source *source)
{
    struct key_map awaiting = KEY_MAP(struct object_file *, sizeof(struct object_file *));
    bool keeps_all = true;

    for (size_t i = 0; i < source->store.objects.count; i++) {
        struct object_file *object = key_map_item(&source->store.objects, i);

        if (object->awaits_fit && object->mapped)
            key_map_get(&awaiting, &object, NULL);
        object->awaits_fit = false;
    }

    struct key_map sets = gather_probes(source, &awaiting, false);

    for (size_t i = 0; i < sets.count; i++) {
        const struct probe_set *set = key_map_item(&sets, i);

        keeps_all &= object_take_fit(set->key.object, try_probes(set, set->key.object));
    }
    key_map_clear(&sets);
    key_map_clear(&awaiting);
    return keeps_all;
}
