#include "tools/lbrlab/profile/routines.h"

#include <stdlib.h>

#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"

enum {
    WIDEST_GAP = 128, /* between two blocks of one nameless routine */
};

size_t first_branch_from(const struct flow *flow, const struct place *place)
{
    size_t low = 0, high = flow->branch_count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (place_compare(&flow->branches[middle]->from, place) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

size_t first_hit_from(const struct flow *flow, const struct place *place)
{
    size_t low = 0, high = flow->hit_count;

    while (low < high) {
        const size_t middle = low + (high - low) / 2;

        if (place_compare(&flow->hits[middle]->ip, place) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add_routine(struct routines *routines, const struct flow *flow, struct place start, uint64_t size)
{
    struct routine routine = {.start = start, .size = size};
    size_t known;

    if (object_code(start.object, start.address, &known) == NULL || object_code_kind(start.object) == CODE_NONE) {
        routines->without_code++;
        return;
    }
    for (size_t i = first_hit_from(flow, &start); i < flow->hit_count && place_within(&flow->hits[i]->ip, &start, size);
         i++) {
        routine.samples += flow->hits[i]->samples;
        routine.period += flow->hits[i]->period;
    }
    for (size_t i = first_branch_from(flow, &start);
         i < flow->branch_count && place_within(&flow->branches[i]->from, &start, size); i++)
        routine.records += flow_branch_count(flow->branches[i]);
    routines->items = grow_for_one_more(routines->items, routines->count, sizeof routine);
    routines->items[routines->count++] = routine;
}

struct seen_symbol {
    const struct symbol *symbol;
};

static void note_symbol(struct key_map *seen, const struct place *place)
{
    if (place->symbol != NULL)
        key_map_get(seen, &(struct seen_symbol){place->symbol}, NULL);
}

static void add_functions(struct routines *routines, const struct flow *flow, const char *name)
{
    struct key_map seen = KEY_MAP(struct seen_symbol, sizeof(struct seen_symbol));

    for (size_t i = 0; i < flow->hit_count; i++)
        note_symbol(&seen, &flow->hits[i]->ip);
    for (size_t i = 0; i < flow->branch_count; i++) {
        note_symbol(&seen, &flow->branches[i]->from);
        note_symbol(&seen, &flow->branches[i]->to);
    }
    for (size_t i = 0; i < seen.count; i++) {
        const struct symbol *symbol = ((const struct seen_symbol *)key_map_item(&seen, i))->symbol;

        if (name == NULL || symbol_is_named(symbol, name))
            add_routine(routines, flow, (struct place){symbol->object, symbol->start, symbol}, symbol->size);
    }
    key_map_clear(&seen);
}

static bool is_nameless(const struct flow_block *block)
{
    return block->start.symbol == NULL && block->end.symbol == NULL && block->start.object == block->end.object &&
           block->instructions > 0;
}

static void add_nameless(struct routines *routines, const struct flow *flow)
{
    for (size_t i = 0; i < flow->block_count;) {
        const struct flow_block *first = flow->blocks[i++];
        uint64_t size = first->end.address - first->start.address + 1;

        if (!is_nameless(first))
            continue;
        for (; i < flow->block_count && is_nameless(flow->blocks[i]) &&
               place_within(&flow->blocks[i]->start, &first->start, size + WIDEST_GAP);
             i++) {
            if (!place_within(&flow->blocks[i]->end, &first->start, size))
                size = flow->blocks[i]->end.address - first->start.address + 1;
        }
        add_routine(routines, flow, first->start, size);
    }
}

static int compare_heat(const void *left_item, const void *right_item)
{
    const struct routine *left = left_item, *right = right_item;

    if (left->period != right->period)
        return left->period > right->period ? -1 : 1;
    if (left->records != right->records)
        return left->records > right->records ? -1 : 1;
    return place_compare(&left->start, &right->start);
}

struct routines find_routines(const struct flow *flow, const char *name)
{
    struct routines routines = {0};

    add_functions(&routines, flow, name);
    if (name == NULL)
        add_nameless(&routines, flow);
    if (routines.count > 0)
        qsort(routines.items, routines.count, sizeof *routines.items, compare_heat);
    return routines;
}

char *routine_name(const struct routine *routine)
{
    return routine->start.symbol != NULL ? safe_copy(symbol_name(routine->start.symbol)) : place_text(&routine->start);
}
