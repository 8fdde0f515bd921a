/* A set of items that start with their key. Items never move, and keep the order in which they were added. */
#ifndef TOOLS_COMMON_KEY_MAP_H
#define TOOLS_COMMON_KEY_MAP_H

#include "lib/text.h"

struct key_map {
    size_t key_size, item_size; /* multiples of 8; a key has no padding */
    size_t count;
    size_t mask;
    void **slots;
    char **chunks;
};

#define KEY_MAP(item_type, key_bytes) ((struct key_map){.key_size = (key_bytes), .item_size = sizeof(item_type)})

/* NULL if there is none. */
void *key_map_find(const struct key_map *map, const void *key);
/* Finds the item, or adds one that is zero past its key. `added` may be NULL. */
void *key_map_get(struct key_map *map, const void *key, bool *added) __attribute__((returns_nonnull));
void *key_map_item(const struct key_map *map, size_t index);
/* Pointers to all items, in an array for the caller to free. `compare` is given pointers to those pointers. */
void *key_map_sorted(const struct key_map *map, int (*compare)(const void *, const void *));
/* Leaves it empty and usable. */
void key_map_clear(struct key_map *map);

#endif
