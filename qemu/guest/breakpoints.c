#include "qemu/guest/breakpoints.h"

#include "qemu/x86/instruction.h"
#include "qemu/host/status.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    PE_OFFSET_FIELD = 0x3C,
    PE_SECTION_COUNT = 6,
    PE_OPTIONAL_SIZE = 20,
    PE_OPTIONAL_HEADER = 24,
    SECTION_BYTES = 40,
    SECTION_SIZE = 8,
    SECTION_ADDRESS = 12,
    SECTION_FLAGS = 36,
    SECTION_EXECUTABLE = 0x20000000,
    ALIKE_BYTES = 7,
    LARGE_FAMILY = 24,
};

struct image {
    const uint8_t *bytes;
    uint64_t base, size;
    size_t first_family;
};

void addresses_append(struct addresses *list, uint64_t address)
{
    if (list->count == list->capacity) {
        uint64_t *larger = reallocarray(list->address, 2 * list->capacity + 256, sizeof address);

        if (!larger)
            refuse("out of memory");
        list->address = larger;
        list->capacity = 2 * list->capacity + 256;
    }
    list->address[list->count++] = address;
}

static int compare(const void *left, const void *right)
{
    const uint64_t first = *(const uint64_t *)left;
    const uint64_t second = *(const uint64_t *)right;

    return (first > second) - (first < second);
}

static void sort_without_repeats(struct addresses *list)
{
    size_t kept = 0;

    if (list->count > 0)
        qsort(list->address, list->count, sizeof list->address[0], compare);
    for (size_t index = 0; index < list->count; index++)
        if (kept == 0 || list->address[index] != list->address[kept - 1])
            list->address[kept++] = list->address[index];
    list->count = kept;
}

static bool contains(const struct addresses *list, uint64_t address)
{
    return list->count > 0 && bsearch(&address, list->address, list->count, sizeof address, compare);
}

static uint64_t field(const struct image *image, uint64_t offset, size_t size)
{
    uint64_t value = 0;

    if (offset + size <= image->size)
        memcpy(&value, image->bytes + offset, size);
    return value;
}

static bool is_prefix(uint8_t byte)
{
    return (byte & 0xF0) == 0x40 || (byte & 0xFC) == 0x64 || (byte & 0xE7) == 0x26;
}

/* A cheap test that spares most bytes the decoder. */
static bool may_start_trap(const struct image *image, uint64_t offset)
{
    static const uint8_t after_0f[] = {0x01, 0x22, 0x23, 0x30, 0x32, 0x33, 0xA2};
    const uint64_t limit = offset + LONGEST_INSTRUCTION;

    while (offset < limit && is_prefix((uint8_t)field(image, offset, 1)))
        offset++;

    const uint64_t opcode = field(image, offset, 2);

    return opcode == 0xF8C7 || opcode == 0xF8C6 ||
           ((opcode & 0xFF) == 0x0F && memchr(after_0f, (int)(opcode >> 8), sizeof after_0f));
}

static struct family *family_of(struct breakpoints *breakpoints, const struct image *image, const uint8_t *lead_in)
{
    for (size_t index = image->first_family; index < breakpoints->family_count; index++) {
        unsigned alike = 0;

        for (size_t byte = 0; byte < LEAD_IN_BYTES; byte++)
            alike += breakpoints->families[index].lead_in[byte] == lead_in[byte];
        if (alike >= ALIKE_BYTES)
            return &breakpoints->families[index];
    }

    struct family *families = reallocarray(breakpoints->families, breakpoints->family_count + 1, sizeof *families);

    if (!families)
        refuse("out of memory");
    breakpoints->families = families;

    struct family *family = &families[breakpoints->family_count++];

    *family = (struct family){0};
    memcpy(family->lead_in, lead_in, LEAD_IN_BYTES);
    return family;
}

static void scan(struct breakpoints *breakpoints, const struct image *image, uint64_t start, uint64_t end)
{
    struct instruction instruction;

    for (uint64_t offset = start; offset < end && offset < image->size; offset++) {
        if (offset < LEAD_IN_BYTES || !may_start_trap(image, offset))
            continue;
        instruction_decode(&instruction, 0, image->bytes + offset, image->size - offset, true);
        if (instruction.trap != TRAP_NONE)
            addresses_append(&family_of(breakpoints, image, image->bytes + offset - LEAD_IN_BYTES)->sites,
                             image->base + offset);
    }
}

void breakpoints_add_image(struct breakpoints *breakpoints, const struct memory *memory, uint64_t base, uint64_t size)
{
    const struct image image = {memory_at_physical(memory, base), base, size, breakpoints->family_count};

    if (!image.bytes || memory_at_physical(memory, base + size - 1) != image.bytes + size - 1)
        return;

    const uint64_t header = field(&image, PE_OFFSET_FIELD, 4);
    uint64_t section = header + PE_OPTIONAL_HEADER + field(&image, header + PE_OPTIONAL_SIZE, 2);

    for (uint64_t left = field(&image, header + PE_SECTION_COUNT, 2); left > 0; left--, section += SECTION_BYTES) {
        const uint64_t start = field(&image, section + SECTION_ADDRESS, 4);

        if (field(&image, section + SECTION_FLAGS, 4) & SECTION_EXECUTABLE)
            scan(breakpoints, &image, start, start + field(&image, section + SECTION_SIZE, 4));
    }
    for (size_t index = image.first_family; index < breakpoints->family_count; index++)
        sort_without_repeats(&breakpoints->families[index].sites);
    if (breakpoints->end == 0 || base < breakpoints->start)
        breakpoints->start = base;
    if (base + size > breakpoints->end)
        breakpoints->end = base + size;
}

static bool has_run_at(const struct family *family, uint64_t alias)
{
    for (size_t index = 0; index < family->alias_count; index++)
        if (index == MOST_ALIASES || family->aliases[index] == alias)
            return true;
    return false;
}

bool breakpoints_learn(struct breakpoints *breakpoints, uint64_t virtual, uint64_t physical)
{
    for (size_t index = 0; index < breakpoints->family_count && !breakpoints->thorough; index++) {
        struct family *family = &breakpoints->families[index];

        if (family->sites.count < LARGE_FAMILY || has_run_at(family, virtual - physical) ||
            !contains(&family->sites, physical))
            continue;
        if (family->alias_count < MOST_ALIASES)
            family->aliases[family->alias_count] = virtual - physical;
        family->alias_count++;
        return true;
    }
    return false;
}

static void want_sites_in(void *context, const struct mapping *mapping)
{
    struct breakpoints *breakpoints = context;
    const uint64_t alias = mapping->virtual - mapping->physical;

    for (size_t index = 0; mapping->executable && index < breakpoints->family_count; index++) {
        const struct family *family = &breakpoints->families[index];

        if (family->alias_count > 0 && !has_run_at(family, alias))
            continue;
        for (size_t site = 0; site < family->sites.count; site++)
            if (family->sites.address[site] - mapping->physical < mapping->size)
                addresses_append(&breakpoints->wanted, family->sites.address[site] + alias);
    }
}

void breakpoints_want(struct breakpoints *breakpoints, const struct memory *memory, const struct registers *registers)
{
    memory_find_mappings(memory, registers, breakpoints->start, breakpoints->end, want_sites_in, breakpoints);
    sort_without_repeats(&breakpoints->wanted);
}

void breakpoints_want_exactly(struct breakpoints *breakpoints, const struct addresses *addresses)
{
    for (size_t index = 0; index < addresses->count; index++)
        addresses_append(&breakpoints->wanted, addresses->address[index]);
    sort_without_repeats(&breakpoints->wanted);
}

void breakpoints_commit(struct breakpoints *breakpoints, struct gdb *gdb)
{
    struct addresses *inserted = &breakpoints->inserted;
    const struct addresses *wanted = &breakpoints->wanted;

    if (inserted->count == wanted->count &&
        (wanted->count == 0 ||
         memcmp(inserted->address, wanted->address, wanted->count * sizeof wanted->address[0]) == 0))
        return;
    /* QEMU's list has the newest first, and is searched for each removal. */
    for (size_t index = inserted->count; index-- > 0;)
        if (!contains(wanted, inserted->address[index]))
            gdb_tell(gdb, "z1,%" PRIx64 ",1", inserted->address[index]);
    for (size_t index = 0; index < wanted->count; index++)
        if (!contains(inserted, wanted->address[index]))
            gdb_tell(gdb, "Z1,%" PRIx64 ",1", wanted->address[index]);
    inserted->count = 0;
    for (size_t index = 0; index < wanted->count; index++)
        addresses_append(inserted, wanted->address[index]);
}

bool breakpoints_contain(const struct breakpoints *breakpoints, uint64_t address)
{
    return contains(&breakpoints->wanted, address);
}
