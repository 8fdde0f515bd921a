#include "tools/lbrlab/common/chunks.h"

#include "tools/lbrlab/common/array.h"

static bool is_in_huge_page(const struct chunks *chunks, size_t number)
{
    return chunks->per_huge_page > 0 && number >= chunks->per_huge_page;
}

static bool starts_allocation(const struct chunks *chunks, size_t number)
{
    return !is_in_huge_page(chunks, number) || number % chunks->per_huge_page == 0;
}

static char *new_chunk(struct chunks *chunks, size_t size)
{
    chunks->per_huge_page = HUGE_PAGE / size;
    if (!is_in_huge_page(chunks, chunks->count))
        return allocate_table(size);
    return starts_allocation(chunks, chunks->count) ? allocate_table(HUGE_PAGE)
                                                    : chunks->starts[chunks->count - 1] + size;
}

void *chunks_add(struct chunks *chunks, size_t count, size_t item_size)
{
    if (count == chunks->count * CHUNK_ITEMS)
        APPEND(chunks->starts, chunks->count, new_chunk(chunks, CHUNK_ITEMS * item_size));
    return memset(chunks_item(chunks, count, item_size), 0, item_size);
}

void chunks_clear(struct chunks *chunks)
{
    for (size_t i = 0; i < chunks->count; i++) {
        if (starts_allocation(chunks, i))
            free(chunks->starts[i]);
    }
    free(chunks->starts);
    *chunks = (struct chunks){0};
}
