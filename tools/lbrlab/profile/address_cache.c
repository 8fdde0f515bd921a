#include "tools/lbrlab/profile/address_cache.h"

#include <stdlib.h>

#include "tools/lbrlab/common/memory.h"

enum {
    FIRST_SLOTS = 1024,
    /* Up to this many, a sparse table costs little and spares most second probes. */
    SPARSE_SLOTS = 1 << 16,
};

static void fill_slot(struct address_cache *cache, uint32_t index)
{
    const uint32_t hash = address_hash(cache->items[index].key);
    uint32_t next = hash;

    while (cache->slots[next & cache->mask] != 0)
        next++;
    cache->slots[next & cache->mask] = (hash & ~cache->mask) | (index + 1);
}

static size_t room_of(size_t slots)
{
    return slots / (slots <= SPARSE_SLOTS ? 16 : 2);
}

void address_cache_make_room(struct address_cache *cache, size_t more)
{
    size_t slots = cache->slots != NULL ? (size_t)cache->mask + 1 : FIRST_SLOTS;

    if (cache->slots != NULL && cache->count + more <= room_of(slots))
        return;
    while (cache->count + more > room_of(slots))
        slots *= 2;
    if (slots > UINT32_MAX)
        out_of_memory();
    free(cache->slots);
    cache->items = must_have(reallocarray(cache->items, room_of(slots), sizeof *cache->items));
    cache->slots = allocate(slots, sizeof *cache->slots);
    cache->mask = (uint32_t)slots - 1;
    for (uint32_t i = 0; i < cache->count; i++)
        fill_slot(cache, i);
}

void address_cache_add(struct address_cache *cache, struct address_key key, void *meaning)
{
    cache->items[cache->count] = (struct cached_address){.key = key, .meaning = meaning};
    fill_slot(cache, cache->count++);
}

void address_cache_clear(struct address_cache *cache)
{
    free(cache->slots);
    free(cache->items);
    *cache = (struct address_cache){0};
}
