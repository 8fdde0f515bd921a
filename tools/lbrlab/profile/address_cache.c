#include "tools/lbrlab/profile/address_cache.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/memory.h"

enum {
    FIRST_SLOTS = 1024,
    /* Up to this many, a sparse table costs little and spares most second probes. */
    SPARSE_SLOTS = 1 << 16,
};

static size_t room_of(size_t slots)
{
    return slots / (slots <= SPARSE_SLOTS ? 16 : 2);
}

void address_cache_grow(struct address_cache *cache, size_t more)
{
    size_t slots = FIRST_SLOTS;

    while (cache->count + more > room_of(slots))
        slots *= 2;
    if (slots > UINT32_MAX)
        out_of_memory();

    struct address_cache old = *cache;

    *cache = (struct address_cache){
        .slots = memset(allocate_table(slots * sizeof *cache->slots), 0, slots * sizeof *cache->slots),
        .items = allocate_table(room_of(slots) * sizeof *cache->items),
        .room = (uint32_t)room_of(slots),
        .mask = (uint32_t)slots - 1,
    };
    for (uint32_t i = 0; i < old.count; i++)
        address_cache_add(cache, old.items[i].key, old.items[i].meaning);
    address_cache_clear(&old);
}

void address_cache_add(struct address_cache *cache, struct address_key key, void *meaning)
{
    const uint32_t hash = address_hash(key);
    uint32_t next = hash;

    while (cache->slots[next & cache->mask] != 0)
        next++;
    cache->items[cache->count++] = (struct cached_address){.key = key, .meaning = meaning};
    cache->slots[next & cache->mask] = (hash & ~cache->mask) | cache->count;
}

void address_cache_clear(struct address_cache *cache)
{
    free(cache->slots);
    free(cache->items);
    *cache = (struct address_cache){0};
}
