#include "tools/lbrlab/common/key_map.h"

#include "tools/lbrlab/common/array.h"

enum { FIRST_SLOTS = 64 };

/* The last word of a key may be half a one. */
static uint64_t word_at(const struct key_map *map, const void *key, size_t offset)
{
    uint64_t word;
    uint32_t half;

    if (offset + sizeof word <= map->key_size)
        return *(uint64_t *)memcpy(&word, (const char *)key + offset, sizeof word);
    return *(uint32_t *)memcpy(&half, (const char *)key + offset, sizeof half);
}

static uint32_t hash_of(const struct key_map *map, const void *key)
{
    uint64_t hash = 0;

    for (size_t offset = 0; offset < map->key_size; offset += sizeof hash)
        hash = hash_word(hash, word_at(map, key, offset));
    return (uint32_t)hash;
}

static bool has_key(const struct key_map *map, const void *item, const void *key)
{
    for (size_t offset = 0; offset < map->key_size; offset += sizeof(uint64_t)) {
        if (word_at(map, item, offset) != word_at(map, key, offset))
            return false;
    }
    return true;
}

/* The slot that holds the key's item, or the empty one where it belongs. */
static uint32_t *slot_for(const struct key_map *map, const void *key, uint32_t hash)
{
    for (uint32_t next = hash;; next++) {
        uint32_t *slot = &map->slots[next & map->mask];

        if (*slot == 0 ||
            ((*slot ^ hash) <= map->mask && has_key(map, key_map_item(map, (*slot & map->mask) - 1), key)))
            return slot;
    }
}

static uint32_t slot_value(const struct key_map *map, uint32_t hash, size_t index)
{
    return (hash & ~map->mask) | (uint32_t)(index + 1);
}

static void grow_slots(struct key_map *map)
{
    if (map->mask == UINT32_MAX)
        out_of_memory();
    map->mask = map->slots != NULL ? 2 * map->mask + 1 : FIRST_SLOTS - 1;
    free(map->slots);
    map->slots = allocate((size_t)map->mask + 1, sizeof *map->slots);
    for (size_t i = 0; i < map->count; i++) {
        const uint32_t hash = hash_of(map, key_map_item(map, i));

        *slot_for(map, key_map_item(map, i), hash) = slot_value(map, hash, i);
    }
}

static void *item_in(const struct key_map *map, uint32_t slot)
{
    return slot != 0 ? key_map_item(map, (slot & map->mask) - 1) : NULL;
}

void *key_map_find(const struct key_map *map, const void *key)
{
    return map->slots != NULL ? item_in(map, *slot_for(map, key, hash_of(map, key))) : NULL;
}

void *key_map_get(struct key_map *map, const void *key, bool *added)
{
    if (map->slots == NULL || map->count > map->mask / 2)
        grow_slots(map);

    const uint32_t hash = hash_of(map, key);
    uint32_t *slot = slot_for(map, key, hash);

    if (added != NULL)
        *added = *slot == 0;
    if (*slot != 0)
        return key_map_item(map, (*slot & map->mask) - 1);
    *slot = slot_value(map, hash, map->count);
    return memcpy(chunks_add(&map->items, map->count++, map->item_size), key, map->key_size);
}

void *string_map_find(const struct key_map *map, const char *key)
{
    return key_map_find(map, &(const char *){intern(key)});
}

void *string_map_get(struct key_map *map, const char *key, bool *added)
{
    return key_map_get(map, &(const char *){intern(key)}, added);
}

void *key_map_sorted(const struct key_map *map, int (*compare)(const void *, const void *))
{
    void **items = allocate(map->count, sizeof *items);

    for (size_t i = 0; i < map->count; i++)
        items[i] = key_map_item(map, i);
    sort_array(items, map->count, sizeof *items, compare);
    return items;
}

void key_map_clear(struct key_map *map)
{
    chunks_clear(&map->items);
    free(map->slots);
    *map = (struct key_map){.key_size = map->key_size, .item_size = map->item_size};
}
