/* A growing array whose items never move. Its owner keeps their size and number. Zero is empty. */
#ifndef TOOLS_COMMON_CHUNKS_H
#define TOOLS_COMMON_CHUNKS_H

#include "lib/text.h"
#include "tools/lbrlab/common/memory.h"

enum { CHUNK_ITEMS = 256 };

/* Each chunk starts at a cache line. */
struct chunks {
    char **starts;
    size_t count;
    size_t per_huge_page; /* after the first that many, chunks share huge pages; 0 if a chunk is larger than one */
};

static inline void *chunks_item(const struct chunks *chunks, size_t index, size_t item_size)
{
    return chunks->starts[index / CHUNK_ITEMS] + index % CHUNK_ITEMS * item_size;
}

/* Adds a zeroed item after the `count` that there are. */
void *chunks_add(struct chunks *chunks, size_t count, size_t item_size) __attribute__((returns_nonnull));
void chunks_clear(struct chunks *chunks);

#endif
