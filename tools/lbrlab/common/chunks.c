#include "tools/lbrlab/common/chunks.h"

#include "tools/lbrlab/common/array.h"

enum { CACHE_LINE = 64 };

void *chunks_add(struct chunks *chunks, size_t count, size_t item_size)
{
    if (count == chunks->count * CHUNK_ITEMS)
        APPEND(chunks->starts, chunks->count, must_have(aligned_alloc(CACHE_LINE, CHUNK_ITEMS * item_size)));
    return memset(chunks_item(chunks, count, item_size), 0, item_size);
}

void chunks_clear(struct chunks *chunks)
{
    for (size_t i = 0; i < chunks->count; i++)
        free(chunks->starts[i]);
    free(chunks->starts);
    *chunks = (struct chunks){0};
}
