#include "tools/lbrlab/profile/graph.h"

#include <stdlib.h>
#include <sys/param.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/profile/code.h"

enum {
    /*
     * Each process and each change of its mappings brings new run-time addresses for the same code. Past this many, and
     * more than the code accounts for, their cache starts afresh.
     */
    CACHE_ALLOWANCE = 32768,
    FETCH_AHEAD_FROM = 4096, /* cached addresses; about as many as the CPU's own caches hold, with their branches */
    SMALL_PAGE_SHIFT = 12,
    LARGE_PAGE_SHIFT = 21,
    /* In place of a block's length: */
    NO_BLOCK = INT32_MAX,
    BEYOND_BELIEF = NO_BLOCK - 1, /* it runs backwards, or is longer than any code */
};

struct unlisted_block {
    const struct flow_branch *last;
    uint64_t length;
    struct flow_block *block;
};

_Static_assert(sizeof(struct flow_block) == 64 && sizeof(struct flow_branch) % 64 == 0 &&
                   offsetof(struct flow_branch, blocks) % 64 == 0 &&
                   offsetof(struct flow_branch, cycles.bytes) % 64 == 0,
               "they keep to cache lines");

void graph_init(struct flow_graph *graph, struct stack_source *source)
{
    *graph = (struct flow_graph){
        .source = source,
        .raw = source->options.raw,
        .branches = KEY_MAP(struct flow_branch, 2 * sizeof(struct place)),
        .unlisted_blocks = KEY_MAP(struct unlisted_block, offsetof(struct unlisted_block, block)),
        .hits = KEY_MAP(struct flow_hit, sizeof(struct place)),
        .decoded = decoded_code_empty(),
    };
}

void graph_clear_caches(struct flow_graph *graph)
{
    key_map_clear(&graph->decoded);
    address_cache_clear(&graph->addresses);
}

void graph_clear(struct flow_graph *graph)
{
    for (size_t i = 0; i < graph->branches.count; i++)
        free(((struct flow_branch *)key_map_item(&graph->branches, i))->cycles.cells);
    key_map_clear(&graph->branches);
    chunks_clear(&graph->blocks);
    key_map_clear(&graph->unlisted_blocks);
    key_map_clear(&graph->hits);
    graph_clear_caches(graph);
}

static struct place locate(const struct flow_graph *graph, const struct address_space *space, uint64_t address)
{
    return process_table_locate(&graph->source->processes, space, address);
}

static struct address_key key_of_entry(const struct address_space *space, const struct perf_entry *entry)
{
    return (struct address_key){.from = entry->from, .to = entry->to, .space = (uintptr_t)space};
}

/* No space has an odd address, so no entry has this key. */
static struct address_key key_of_hit(const struct address_space *space, uint64_t ip)
{
    return (struct address_key){.from = ip, .space = (uintptr_t)space + 1};
}

static __attribute__((noinline)) struct flow_branch *add_branch(struct flow_graph *graph,
                                                                const struct address_space *space,
                                                                const struct perf_stack *stack,
                                                                const struct perf_entry *entry)
{
    const struct place ends[] = {locate(graph, space, entry->from), locate(graph, space, entry->to)};
    bool added;
    struct flow_branch *branch = key_map_get(&graph->branches, ends, &added);

    address_cache_add(&graph->addresses, key_of_entry(space, entry), branch);
    if (!added)
        return branch;
    branch->branch_class = recorded_class(stack, (size_t)(entry - stack->entries));
    if (branch->branch_class == LBRLAB_UNKNOWN)
        branch->branch_class = class_from_code(&branch->from, &branch->to, entry->from, entry->to);
    branch->backward = entry->to <= entry->from;
    branch->crosses_2m = (entry->from ^ entry->to) >> LARGE_PAGE_SHIFT != 0;
    branch->crosses_4k = (entry->from ^ entry->to) >> SMALL_PAGE_SHIFT != 0 && !branch->crosses_2m;
    branch->is_selected = selects_object(&graph->source->options.selection, branch->from.object);
    return branch;
}

static inline __attribute__((always_inline)) void fetch_addresses(const struct address_cache *cache,
                                                                  const struct address_space *space,
                                                                  const struct perf_stack *stack,
                                                                  struct graph_record *records)
{
    const uint32_t hash_of_hit = address_hash(key_of_hit(space, stack->ip));

    address_cache_fetch_slot(cache, hash_of_hit);
    for (size_t i = 0; i < stack->count; i++) {
        records[i].hash = address_hash(key_of_entry(space, &stack->entries[i]));
        address_cache_fetch_slot(cache, records[i].hash);
    }
    address_cache_fetch_item(cache, hash_of_hit);
    for (size_t i = 0; i < stack->count; i++)
        address_cache_fetch_item(cache, records[i].hash);
}

static uint32_t length_of_block(const struct perf_entry *entry, const struct perf_entry *end)
{
    if (entry + 1 == end || entry[1].to == 0)
        return NO_BLOCK;
    return (uint32_t)MIN(entry->from - entry[1].to, BEYOND_BELIEF);
}

static size_t find_branches(struct flow_graph *graph, const struct address_space *space, const struct perf_stack *stack,
                            size_t first, struct graph_record *records)
{
    const struct perf_entry *const end = stack->entries + stack->count;
    const struct address_cache cache = graph->addresses; /* a copy can stay in registers */
    struct graph_record *record = records;

    if (cache.count > FETCH_AHEAD_FROM)
        fetch_addresses(&cache, space, stack, records);
    for (const struct perf_entry *entry = stack->entries + first; entry < end; entry++) {
        struct flow_branch *branch = address_cache_find(&cache, key_of_entry(space, entry));

        if (branch == NULL && is_dropped_as_empty(graph, entry))
            continue;
        if (branch == NULL)
            branch = add_branch(graph, space, stack, entry);
        __builtin_prefetch(&branch->blocks);
        record->branch = branch;
        record->block = NULL;
        record->flags = (uint32_t)entry->flags;
        record->length = length_of_block(entry, end);
        record++;
    }
    return (size_t)(record - records);
}

/* It is never 0, which marks a free place. */
static uint64_t tag_of(uint32_t length)
{
    return (uint8_t)length | 0x80;
}

/* The index of the first byte of `tags` that is `tag`, found without a branch; or 8 if there is none. */
static unsigned find_tag(uint64_t tags, uint64_t tag)
{
    const uint64_t ones = UINT64_MAX / UINT8_MAX, differences = tags ^ tag * ones;
    const uint64_t zeros = (differences - ones) & ~differences & ones << 7;

    return zeros != 0 ? (unsigned)__builtin_ctzll(zeros) / 8 : sizeof tags;
}

/* One with that tag, which very likely has that length too; or NULL. */
static inline struct flow_block *guess_block(const struct chunks *blocks, const struct block_shortlist *list,
                                             uint32_t length)
{
    const unsigned index = find_tag(list->tags, tag_of(length));

    return index < COUNT_OF(list->numbers) ? chunks_item(blocks, list->numbers[index], sizeof(struct flow_block))
                                           : NULL;
}

struct flow_block *graph_get_block(struct flow_graph *graph, struct flow_branch *last, uint32_t length, bool *added)
{
    struct flow_block *guess = guess_block(&graph->blocks, &last->blocks, length);
    const unsigned free_index = find_tag(last->blocks.tags, 0);
    struct unlisted_block *unlisted = NULL;

    *added = false;
    if (guess != NULL && guess->length == length)
        return guess;
    if (guess == NULL && free_index < COUNT_OF(last->blocks.numbers)) {
        last->blocks.tags |= tag_of(length) << 8 * free_index;
        last->blocks.numbers[free_index] = (uint32_t)graph->block_count;
    } else {
        unlisted = key_map_get(&graph->unlisted_blocks, &(struct unlisted_block){last, length, NULL}, NULL);
        if (unlisted->block != NULL)
            return unlisted->block;
    }

    struct flow_block *block = chunks_add(&graph->blocks, graph->block_count++, sizeof *block);

    *added = true;
    block->last = last;
    block->length = length;
    if (unlisted != NULL)
        unlisted->block = block;
    return block;
}

/* The next record is the one before it in time. */
static __attribute__((noinline)) struct flow_block *block_of_record(struct flow_graph *graph,
                                                                    const struct graph_record *record)
{
    const struct place *start = &record[1].branch->to, *end = &record->branch->from;
    bool added;
    struct flow_block *block = graph_get_block(graph, record->branch, record->length, &added);

    if (added && start->object == end->object && end->address - start->address == record->length) {
        const struct block_code code = block_code_of(&graph->decoded, start, end);

        block->instructions = code.instructions;
        block->branches = code.branches & INT32_MAX;
        block->is_possible = code.is_possible || graph->raw;
    }
    return block;
}

/* Cycles are counted at two branches. GCC takes a function that only fetches to do nothing, unless it is inlined. */
static inline __attribute__((always_inline)) void fetch_tallies(const struct graph_record *records, size_t count)
{
    for (const struct graph_record *record = records; record + 1 < records + count; record++) {
        const uint16_t cycles = cycles_of(record->flags);

        if (cycles == 0)
            continue;
        cycle_tally_fetch(&record[0].branch->cycles, cycles);
        cycle_tally_fetch(&record[1].branch->cycles, cycles);
    }
    __builtin_prefetch(records[0].branch->counts);
    __builtin_prefetch(&records[count - 1].branch->without_block);
    __builtin_prefetch(records[count - 1].branch->counts);
}

static void find_blocks(struct flow_graph *graph, struct graph_record *records, size_t count)
{
    const struct chunks blocks = graph->blocks;

    for (struct graph_record *record = records; record + 1 < records + count; record++) {
        record->block = guess_block(&blocks, &record->branch->blocks, record->length);
        __builtin_prefetch(record->block);
    }
    if (graph->addresses.count > FETCH_AHEAD_FROM && count > 0)
        fetch_tallies(records, count);
    for (struct graph_record *record = records; record + 1 < records + count; record++) {
        if (__builtin_expect(record->block == NULL || record->block->length != record->length, false))
            record->block = record->length != NO_BLOCK ? block_of_record(graph, record) : NULL;
    }
}

/*
 * A large program's branches and blocks outgrow the caches. So each step of their look-up is taken for the whole stack,
 * and fetches what the next step will read.
 */
size_t graph_find_records(struct flow_graph *graph, const struct address_space *space, const struct perf_stack *stack,
                          size_t first, struct graph_record *records)
{
    if (graph->addresses.count > CACHE_ALLOWANCE + 2 * (graph->branches.count + graph->hits.count))
        address_cache_clear(&graph->addresses);
    address_cache_make_room(&graph->addresses, stack->count + 1);

    const size_t count = find_branches(graph, space, stack, first, records);

    if (graph->source->facts.has_blocks)
        find_blocks(graph, records, count);
    return count;
}

struct block_code graph_block_code(struct flow_graph *graph, const struct address_space *space, uint64_t start,
                                   uint64_t end)
{
    const struct place ends[] = {locate(graph, space, start), locate(graph, space, end)};

    return start != 0 && start <= end ? block_code_of(&graph->decoded, &ends[0], &ends[1]) : (struct block_code){0};
}

struct flow_hit *graph_find_hit(struct flow_graph *graph, const struct address_space *space, uint64_t ip)
{
    struct flow_hit *hit = address_cache_find(&graph->addresses, key_of_hit(space, ip));

    if (hit == NULL) {
        const struct place place = locate(graph, space, ip);

        hit = key_map_get(&graph->hits, &place, NULL);
        address_cache_add(&graph->addresses, key_of_hit(space, ip), hit);
    }
    __builtin_prefetch(hit);
    return hit;
}
