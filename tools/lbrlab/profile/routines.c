#include "tools/lbrlab/profile/routines.h"

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/common/safe_text.h"
#include "tools/lbrlab/profile/place_order.h"

enum { WIDEST_GAP = 128 }; /* between two blocks of one nameless routine */

/* Branches and hits both start with the place by which they are sorted. */
static bool lies_below(const void *item, const void *place)
{
    return place_compare(*(const struct place *const *)item, place) < 0;
}

size_t first_branch_from(const struct flow *flow, const struct place *place)
{
    return count_before(place, flow->branches, flow->branch_count, sizeof(struct flow_branch *), lies_below);
}

struct flow_hit hits_within(const struct flow *flow, const struct place *start, uint64_t size)
{
    size_t next = count_before(start, flow->hits, flow->hit_count, sizeof(struct flow_hit *), lies_below);
    struct flow_hit sum = {.ip = *start};

    for (; next < flow->hit_count && place_within(&flow->hits[next]->ip, start, size); next++) {
        sum.samples += flow->hits[next]->samples;
        sum.period += flow->hits[next]->period;
    }
    return sum;
}

static void add_routine(struct routines *routines, const struct flow *flow, struct place start, uint64_t size)
{
    const struct flow_hit hits = hits_within(flow, &start, size);
    struct routine routine = {.start = start, .size = size, .samples = hits.samples, .period = hits.period};
    size_t known;

    if (object_code(start.object, start.address, &known) == NULL || object_code_kind(start.object) == CODE_NONE) {
        routines->without_code++;
        return;
    }
    for (size_t i = first_branch_from(flow, &start);
         i < flow->branch_count && place_within(&flow->branches[i]->from, &start, size); i++)
        routine.records += flow_branch_count(flow->branches[i]);
    APPEND(routines->items, routines->count, routine);
}

static void note_symbol(struct key_map *seen, const struct place *place)
{
    if (place->symbol != NULL)
        key_map_get(seen, &place->symbol, NULL);
}

static void add_functions(struct routines *routines, const struct flow *flow, const char *name)
{
    struct key_map seen = KEY_MAP(struct symbol *, sizeof(struct symbol *));

    for (size_t i = 0; i < flow->hit_count; i++)
        note_symbol(&seen, &flow->hits[i]->ip);
    for (size_t i = 0; i < flow->branch_count; i++) {
        note_symbol(&seen, &flow->branches[i]->from);
        note_symbol(&seen, &flow->branches[i]->to);
    }
    for (size_t i = 0; i < seen.count; i++) {
        const struct symbol *symbol = *(const struct symbol *const *)key_map_item(&seen, i);

        if (name == NULL || symbol_is_named(symbol, name))
            add_routine(routines, flow,
                        (struct place){.object = symbol->object, .address = symbol->start, .symbol = symbol},
                        symbol->size);
    }
    key_map_clear(&seen);
}

static void add_nameless(struct routines *routines, const struct flow *flow)
{
    struct placed_item *starts = NULL;
    size_t count = 0;

    for (size_t i = 0; i < flow->block_count; i++) {
        const struct flow_block *block = flow->blocks[i];

        if (flow_block_end(block)->symbol == NULL && block->instructions > 0 && flow_block_start(block).symbol == NULL)
            APPEND(starts, count,
                   (struct placed_item){flow_block_end(block)->object, flow_block_start_address(block), block});
    }
    sort_by_place(starts, count);
    for (size_t i = 0; i < count;) {
        const struct place first = flow_block_start(starts[i].item);
        uint64_t size = 0;

        for (; i < count && starts[i].object == first.object && starts[i].address - first.address < size + WIDEST_GAP;
             i++) {
            if (!place_within(flow_block_end(starts[i].item), &first, size))
                size = flow_block_end(starts[i].item)->address - first.address + 1;
        }
        add_routine(routines, flow, first, size);
    }
    free(starts);
}

static int compare_heat(const void *left_item, const void *right_item)
{
    const struct routine *left = left_item, *right = right_item;

    if (left->period != right->period)
        return compare_numbers(right->period, left->period);
    if (left->records != right->records)
        return compare_numbers(right->records, left->records);
    return place_compare(&left->start, &right->start);
}

struct routines find_routines(const struct flow *flow, const char *name)
{
    struct routines routines = {0};

    add_functions(&routines, flow, name);
    if (name == NULL)
        add_nameless(&routines, flow);
    sort_array(routines.items, routines.count, sizeof *routines.items, compare_heat);
    return routines;
}

const char *routine_name(const struct routine *routine)
{
    return routine->start.symbol != NULL ? safe_text(symbol_name(routine->start.symbol)) : place_text(&routine->start);
}
