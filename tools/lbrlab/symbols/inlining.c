#include "tools/lbrlab/symbols/inlining.h"

#include <dwarf.h>

#include "tools/lbrlab/common/array.h"

enum { DEEPEST_ENTRY = 256 };

struct call_entry {
    Dwarf_Off offset;
    struct inlined_call call;
};

/* From `start` to the next range's start. Until they are flattened, ranges nest, and have an `end` and a `depth`. */
struct inlined_range {
    uint64_t start, end;
    size_t depth;
    const struct inlined_call *call; /* or NULL */
};

struct tree_walk {
    struct inlining *inlining;
    const struct unit_files *files;
};

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;

    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

static const struct inlined_call *add_call(const struct tree_walk *walk, Dwarf_Die *entry,
                                           const struct inlined_call *outer, size_t depth)
{
    const Dwarf_Off offset = dwarf_dieoffset(entry);
    struct call_entry *added = key_map_get(&walk->inlining->calls, &offset, NULL);
    const char *name = dwarf_diename(entry);
    Dwarf_Addr base, start, end;

    added->call = (struct inlined_call){
        .function = name != NULL ? name : "[unknown]",
        .call = unit_line(walk->files, number_of(entry, DW_AT_call_file), (uint32_t)number_of(entry, DW_AT_call_line),
                          outer),
    };
    if (added->call.call.file == NULL)
        return outer;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
        if (!is_discarded(start, end))
            APPEND(walk->inlining->ranges, walk->inlining->count,
                   (struct inlined_range){.start = start, .end = end, .depth = depth, .call = &added->call});
    }
    return &added->call;
}

static void walk_children(const struct tree_walk *walk, Dwarf_Die *parent, const struct inlined_call *outer,
                          size_t depth)
{
    Dwarf_Die entry;
    Dwarf_Addr start;

    if (depth == DEEPEST_ENTRY || dwarf_child(parent, &entry) != 0)
        return;
    do {
        const int tag = dwarf_tag(&entry);

        if (tag == DW_TAG_inlined_subroutine)
            walk_children(walk, &entry, add_call(walk, &entry, outer, depth), depth + 1);
        else if (tag != DW_TAG_subprogram)
            walk_children(walk, &entry, outer, depth + 1);
        else if (dwarf_lowpc(&entry, &start) != 0 || !is_discarded(start, UINT64_MAX))
            walk_children(walk, &entry, NULL, depth + 1);
    } while (dwarf_siblingof(&entry, &entry) == 0);
}

static int compare_ranges(const void *left_item, const void *right_item)
{
    const struct inlined_range *left = left_item, *right = right_item;

    return left->start != right->start ? compare_numbers(left->start, right->start)
                                       : compare_numbers(left->depth, right->depth);
}

/* Goes through the addresses with a stack of the ranges that are open, and notes each change of its top. */
static void flatten(struct inlining *inlining)
{
    struct inlined_range *nested = inlining->ranges, *open = allocate(inlining->count, sizeof *open);
    const size_t count = inlining->count;
    size_t height = 0;

    sort_array(nested, count, sizeof *nested, compare_ranges);
    inlining->ranges = NULL;
    inlining->count = 0;
    for (size_t next = 0; next < count || height > 0;) {
        const bool opens = next < count && (height == 0 || nested[next].start < open[height - 1].end);
        const uint64_t address = opens ? nested[next].start : open[height - 1].end;

        if (opens)
            open[height++] = nested[next++];
        while (height > 0 && open[height - 1].end <= address)
            height--;
        APPEND(inlining->ranges, inlining->count,
               (struct inlined_range){.start = address, .call = height > 0 ? open[height - 1].call : NULL});
    }
    free(nested);
    free(open);
}

void inlining_read(struct inlining *inlining, Dwarf_Die *unit, const struct unit_files *files)
{
    Dwarf_Die split = {0};
    uint8_t type = 0;

    /* With -gsplit-dwarf the tree is in a .dwo file, which libdw opens. */
    dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL);
    *inlining = (struct inlining){.calls = KEY_MAP(struct call_entry, sizeof(Dwarf_Off))};
    walk_children(&(struct tree_walk){.inlining = inlining, .files = files},
                  type == DW_UT_skeleton && split.addr != NULL ? &split : unit, NULL, 0);
    flatten(inlining);
}

static bool starts_by(const void *range, const void *address)
{
    return ((const struct inlined_range *)range)->start <= *(const uint64_t *)address;
}

const struct inlined_call *inlining_find(const struct inlining *inlining, uint64_t address)
{
    const size_t count = count_before(&address, inlining->ranges, inlining->count, sizeof *inlining->ranges, starts_by);

    return count > 0 ? inlining->ranges[count - 1].call : NULL;
}

void inlining_clear(struct inlining *inlining)
{
    key_map_clear(&inlining->calls);
    free(inlining->ranges);
}
