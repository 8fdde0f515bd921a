/* Takes fields from untrusted bytes. Past the end they read as zero, and `overrun` is set. */
#ifndef TOOLS_PERFDATA_CURSOR_H
#define TOOLS_PERFDATA_CURSOR_H

#include <string.h>

#include "lib/text.h"

struct byte_cursor {
    const uint8_t *next;
    size_t left;
    bool overrun;
};

/* Returns where the items were, or NULL. */
static inline const void *cursor_skip(struct byte_cursor *cursor, uint64_t count, size_t item_size)
{
    const uint8_t *items = cursor->next;
    size_t size;

    if (__builtin_mul_overflow(count, item_size, &size) || size > cursor->left) {
        cursor->left = 0;
        cursor->overrun = true;
        return NULL;
    }
    cursor->next += size;
    cursor->left -= size;
    return items;
}

static inline void cursor_copy(struct byte_cursor *cursor, void *value, size_t size)
{
    const void *bytes = cursor_skip(cursor, 1, size);

    if (bytes != NULL)
        memcpy(value, bytes, size);
    else
        memset(value, 0, size);
}

static inline uint64_t cursor_u64(struct byte_cursor *cursor)
{
    uint64_t value;

    cursor_copy(cursor, &value, sizeof value);
    return value;
}

static inline uint32_t cursor_u32(struct byte_cursor *cursor)
{
    uint32_t value;

    cursor_copy(cursor, &value, sizeof value);
    return value;
}

/* The string that starts here, without moving. */
static inline const char *cursor_string(struct byte_cursor *cursor)
{
    if (cursor->next != NULL && memchr(cursor->next, 0, cursor->left) != NULL)
        return (const char *)cursor->next;
    cursor->overrun = true;
    return "";
}

#endif
