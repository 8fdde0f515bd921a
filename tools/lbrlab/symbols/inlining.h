/*
 * Which inlined call each address of one compilation belongs to. libdw would search the whole tree for every address;
 * this walks it once, and keeps a sorted list.
 */
#ifndef TOOLS_SYMBOLS_INLINING_H
#define TOOLS_SYMBOLS_INLINING_H

#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/symbols/unit_files.h"

struct inlining {
    struct key_map calls;
    struct inlined_range *ranges;
    size_t count;
};

void inlining_read(struct inlining *inlining, Dwarf_Die *unit, const struct unit_files *files);
/* The innermost, or NULL. */
const struct inlined_call *inlining_find(const struct inlining *inlining, uint64_t address);
/* Also takes one that is zero. */
void inlining_clear(struct inlining *inlining);

/* Linkers leave the code that they discard at 0 or 1, or give it no size. */
static inline bool is_discarded(uint64_t start, uint64_t end)
{
    return start <= 1 || start >= end;
}

#endif
