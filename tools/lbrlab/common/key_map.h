/*
 * A hash table of items that start with their key. Items never move, and keep the order in which they were added.
 *
 * In a KEY_MAP the key is the item's first bytes, and functions take a pointer to such bytes. In a STRING_MAP the item
 * starts with a pointer to an interned string, and the two functions for such maps take any equal string.
 */
#ifndef TOOLS_COMMON_KEY_MAP_H
#define TOOLS_COMMON_KEY_MAP_H

#include "tools/lbrlab/common/chunks.h"

struct key_map {
    size_t key_size; /* a multiple of 4, with no padding in it */
    size_t item_size;
    size_t count;
    uint32_t mask; /* one less than the number of slots */
    /* 0 if empty. Under the mask is an item's index plus 1, and above it the rest of its hash, which spares a look. */
    uint32_t *slots;
    struct chunks items;
};

#define KEY_MAP(item_type, key_bytes) ((struct key_map){.key_size = (key_bytes), .item_size = sizeof(item_type)})
#define STRING_MAP(item_type)         KEY_MAP(item_type, sizeof(const char *))

/* NULL if there is none. */
void *key_map_find(const struct key_map *map, const void *key);
/* Finds the item, or adds one that is zero past its key. `added` may be NULL. */
void *key_map_get(struct key_map *map, const void *key, bool *added) __attribute__((returns_nonnull));
void *string_map_find(const struct key_map *map, const char *key);
void *string_map_get(struct key_map *map, const char *key, bool *added) __attribute__((returns_nonnull));
/* Pointers to all items, in an array for the caller to free. `compare` is given pointers to those pointers. */
void *key_map_sorted(const struct key_map *map, int (*compare)(const void *, const void *));
/* Leaves it empty and usable. */
void key_map_clear(struct key_map *map);

static inline void *key_map_item(const struct key_map *map, size_t index)
{
    return chunks_item(&map->items, index, map->item_size);
}

/* Adds a word to a hash, which starts as 0. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
    const uint64_t product = (hash ^ word) * 0x9e3779b97f4a7c15;

    return product ^ product >> 32;
}

#endif
