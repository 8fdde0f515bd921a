/*
 * Remembers what run-time addresses have turned out to be. Every record is looked up here, so this is a key_map cut
 * down to one kind of key, whose look-up is inline and can be fetched ahead.
 */
#ifndef TOOLS_PROFILE_ADDRESS_CACHE_H
#define TOOLS_PROFILE_ADDRESS_CACHE_H

#include "lib/text.h"

struct address_key {
    uint64_t from, to;
    uintptr_t space;
};

struct cached_address {
    struct address_key key;
    void *meaning;
};

/* Zero is empty, but make room before any look-up. */
struct address_cache {
    uint32_t *slots; /* 0 if empty. Under the mask is an item's index plus 1, and above it the rest of its hash */
    struct cached_address *items;
    uint32_t count, room, mask;
};

/* The rare half of address_cache_make_room. */
void address_cache_grow(struct address_cache *cache, size_t more);

/* For that many more, and at least one. Copies of the cache are then out of date. */
static inline void address_cache_make_room(struct address_cache *cache, size_t more)
{
    if (cache->count + more >= cache->room)
        address_cache_grow(cache, more + 1);
}

/* The key is not in it yet, and `meaning` is not NULL. Copies of the cache find it too. */
void address_cache_add(struct address_cache *cache, struct address_key key, void *meaning);
void address_cache_clear(struct address_cache *cache);

static inline uint32_t address_hash(struct address_key key)
{
    return (uint32_t)(((key.from + key.space * 4096) * 0x9e3779b97f4a7c15 ^ key.to * 0xc2b2ae3d27d4eb4f) >> 32);
}

/* NULL if there is none. */
static inline void *address_cache_find(const struct address_cache *cache, struct address_key key)
{
    const uint32_t hash = address_hash(key);

    for (uint32_t next = hash, slot; (slot = cache->slots[next & cache->mask]) != 0; next++) {
        const struct cached_address *item = &cache->items[(size_t)(slot & cache->mask) - 1];

        if (__builtin_expect((slot ^ hash) <= cache->mask && item->key.from == key.from && item->key.to == key.to &&
                                 item->key.space == key.space,
                             true))
            return item->meaning;
    }
    return NULL;
}

/* The two steps of fetching ahead. The second reads what the first has fetched. */
static inline __attribute__((always_inline)) void address_cache_fetch_slot(const struct address_cache *cache,
                                                                           uint32_t hash)
{
    __builtin_prefetch(&cache->slots[hash & cache->mask]);
}

static inline __attribute__((always_inline)) void address_cache_fetch_item(const struct address_cache *cache,
                                                                           uint32_t hash)
{
    for (uint32_t next = hash, slot; (slot = cache->slots[next & cache->mask]) != 0; next++) {
        if ((slot ^ hash) <= cache->mask) {
            __builtin_prefetch(&cache->items[(slot & cache->mask) - 1]);
            return;
        }
    }
}

#endif
