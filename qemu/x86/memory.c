#include "qemu/x86/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ENTRY_PRESENT    UINT64_C(0x1)
#define ENTRY_WRITABLE   UINT64_C(0x2)
#define ENTRY_USER       UINT64_C(0x4)
#define ENTRY_ACCESSED   UINT64_C(0x20)
#define ENTRY_DIRTY      UINT64_C(0x40)
#define ENTRY_LARGE      UINT64_C(0x80)
#define ENTRY_ADDRESS    UINT64_C(0x000FFFFFFFFFF000)
#define ENTRY_NO_EXECUTE (UINT64_C(1) << 63)
#define CR4_LA57         (UINT64_C(1) << 12)

enum {
    TABLE_ENTRIES = 512,
    /* Tables that refer to themselves describe more pages than could ever be visited. */
    MOST_TABLES_VISITED = 1 << 14,
};

struct search {
    const struct memory *memory;
    uint64_t start, end;
    unsigned address_bits;
    unsigned tables_left;
    void (*visit)(void *context, const struct mapping *mapping);
    void *context;
};

bool memory_open(struct memory *memory, uint8_t *ram, uint64_t size)
{
    *memory = (struct memory){.size = size, .size_below_4g = size};
    memory->ram = ram;
    memory->stored = calloc(size / PAGE_BYTES, sizeof *memory->stored);
    memory->stored_pages = calloc(size / PAGE_BYTES, sizeof *memory->stored_pages);
    return memory->stored != NULL && memory->stored_pages != NULL;
}

void memory_store(struct memory *memory, uint8_t *place, const void *data, size_t size)
{
    const size_t offset = (size_t)(place - memory->ram);
    const uint16_t start = offset % PAGE_BYTES, end = (uint16_t)(start + size);
    struct page_span *span = &memory->stored[offset / PAGE_BYTES];

    copy_bytes(place, data, size);
    if (span->end == 0) {
        memory->stored_pages[memory->stored_page_count++] = (uint32_t)(offset / PAGE_BYTES);
        span->start = start;
    }
    span->start = start < span->start ? start : span->start;
    span->end = end > span->end ? end : span->end;
}

bool memory_take_stored(struct memory *memory, uint64_t *physical, size_t *size)
{
    if (memory->stored_page_count == 0)
        return false;

    const uint64_t page = memory->stored_pages[--memory->stored_page_count];
    const struct page_span span = memory->stored[page];
    const uint64_t offset = page * PAGE_BYTES + span.start;

    *physical = offset < memory->size_below_4g ? offset : offset - memory->size_below_4g + FOUR_GIB;
    *size = (size_t)(span.end - span.start);
    memory->stored[page].end = 0;
    return true;
}

static unsigned address_bits(const struct registers *registers)
{
    return registers->cr4 & CR4_LA57 ? 57 : 48;
}

static uint64_t sign_extend(uint64_t address, unsigned bits)
{
    return (uint64_t)((int64_t)(address << (64 - bits)) >> (64 - bits));
}

/* Where a walk starts. Until it comes to a page, `physical` is the address of the next table. */
static struct mapping whole_address_space(const struct registers *registers)
{
    return (struct mapping){.physical = registers->cr3 & ENTRY_ADDRESS,
                            .size = UINT64_C(1) << address_bits(registers),
                            .writable = true,
                            .user = true,
                            .executable = true,
                            .accessed = true,
                            .dirty = true};
}

static bool is_page(const struct mapping *mapping, uint64_t entry)
{
    return mapping->size == PAGE_BYTES || (entry & ENTRY_LARGE);
}

static struct mapping descend(const struct mapping *parent, uint64_t index, uint64_t entry)
{
    struct mapping child = {
        .size = parent->size / TABLE_ENTRIES,
        .physical = entry & ENTRY_ADDRESS,
        .writable = parent->writable && (entry & ENTRY_WRITABLE),
        .user = parent->user && (entry & ENTRY_USER),
        .executable = parent->executable && !(entry & ENTRY_NO_EXECUTE),
        .accessed = parent->accessed && (entry & ENTRY_ACCESSED),
        .dirty = (entry & ENTRY_DIRTY) != 0,
    };

    child.virtual = parent->virtual + index * child.size;
    if (is_page(&child, entry))
        child.physical &= ~(child.size - 1);
    return child;
}

static uint64_t entry_of(const uint8_t *table, uint64_t index)
{
    uint64_t entry = 0;

    if (table != NULL)
        memcpy(&entry, table + index * sizeof entry, sizeof entry);
    return entry;
}

static bool walk(const struct memory *memory, const struct registers *registers, uint64_t address, struct mapping *page)
{
    struct mapping mapping = whole_address_space(registers);
    uint64_t entry = 0;

    if (address != sign_extend(address, address_bits(registers)))
        return false;
    do {
        const uint64_t index = address / (mapping.size / TABLE_ENTRIES) % TABLE_ENTRIES;

        entry = entry_of(memory_at_physical(memory, mapping.physical), index);
        if (!(entry & ENTRY_PRESENT))
            return false;
        mapping = descend(&mapping, index, entry);
    } while (!is_page(&mapping, entry));
    *page = mapping;
    page->virtual = address - address % PAGE_BYTES;
    page->physical += page->virtual % mapping.size;
    page->size = PAGE_BYTES;
    return true;
}

void memory_flush_tlb(struct memory *memory)
{
    memset(memory->is_in_tlb, 0, sizeof memory->is_in_tlb);
}

const struct mapping *memory_fill_tlb(struct memory *memory, const struct registers *registers, uint64_t address)
{
    const uint64_t slot = address / PAGE_BYTES % TLB_SLOTS;
    struct mapping *page = &memory->tlb[slot];

    if (!walk(memory, registers, address, page))
        return NULL;
    memory->is_in_tlb[slot] = true;
    return page;
}

size_t memory_peek(struct memory *memory, const struct registers *registers, uint64_t address, void *data, size_t size)
{
    for (size_t done = 0, part; done < size; done += part) {
        const uint8_t *place = memory_at(memory, registers, address + done, ACCESS_PEEK);

        if (place == NULL)
            return done;
        part = MIN(size - done, PAGE_BYTES - (address + done) % PAGE_BYTES);
        memcpy((uint8_t *)data + done, place, part);
    }
    return size;
}

void memory_poke(struct memory *memory, const struct registers *registers, uint64_t address, const void *data,
                 size_t size)
{
    for (size_t done = 0; done < size; done++) {
        uint8_t *byte = memory_at(memory, registers, address + done, ACCESS_PEEK);

        if (byte == NULL)
            return;
        memory_store(memory, byte, (const uint8_t *)data + done, 1);
    }
}

static void search_table(struct search *search, const struct mapping *parent)
{
    const uint8_t *table = memory_at_physical(search->memory, parent->physical);

    if (search->tables_left == 0)
        return;
    search->tables_left--;
    for (uint64_t index = 0; index < TABLE_ENTRIES; index++) {
        const uint64_t entry = entry_of(table, index);

        if (!(entry & ENTRY_PRESENT) || ((entry & ENTRY_LARGE) && (entry & ENTRY_ADDRESS) > search->end + PAGE_BYTES))
            continue;

        struct mapping child = descend(parent, index, entry);

        child.virtual = sign_extend(child.virtual, search->address_bits);
        if (!is_page(&child, entry))
            search_table(search, &child);
        else if (child.physical < search->end && child.physical + child.size > search->start)
            search->visit(search->context, &child);
    }
}

void memory_find_mappings(const struct memory *memory, const struct registers *registers, uint64_t start, uint64_t end,
                          void (*visit)(void *context, const struct mapping *mapping), void *context)
{
    struct search search = {.memory = memory,
                            .start = start,
                            .end = end,
                            .address_bits = address_bits(registers),
                            .tables_left = MOST_TABLES_VISITED,
                            .visit = visit,
                            .context = context};
    const struct mapping everything = whole_address_space(registers);

    search_table(&search, &everything);
}
