#include "tools/lbrlab/profile/graph.h"

#include <emmintrin.h>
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

_Static_assert(sizeof(struct flow_block) == CACHE_LINE && sizeof(struct flow_branch) % CACHE_LINE == 0 &&
                   offsetof(struct flow_branch, blocks) % CACHE_LINE == 0 &&
                   offsetof(struct flow_branch, weights.taken) % CACHE_LINE == 0,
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
        .decoded_for_blocks = decoded_code_empty(),
    };
}

void graph_clear_caches(struct flow_graph *graph)
{
    key_map_clear(&graph->decoded);
    key_map_clear(&graph->decoded_for_blocks);
    address_cache_clear(&graph->branch_addresses);
    address_cache_clear(&graph->hit_addresses);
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

static struct address_key key_of_hit(const struct address_space *space, uint64_t ip)
{
    return (struct address_key){.from = ip, .space = (uintptr_t)space};
}

static void make_room(struct address_cache *cache, const struct key_map *meanings, size_t more)
{
    if (cache->count > CACHE_ALLOWANCE + 2 * meanings->count)
        address_cache_clear(cache);
    address_cache_make_room(cache, more);
}

static __attribute__((noinline)) struct flow_branch *add_branch(struct flow_graph *graph,
                                                                const struct address_space *space,
                                                                const struct perf_stack *stack,
                                                                const struct perf_entry *entry)
{
    const struct place ends[] = {locate(graph, space, entry->from), locate(graph, space, entry->to)};
    bool added;
    struct flow_branch *branch = key_map_get(&graph->branches, ends, &added);

    address_cache_add(&graph->branch_addresses, key_of_entry(space, entry), branch);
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

/* Each step of the look-up is taken for the whole stack, and fetches what the next step will read. */
static inline __attribute__((always_inline)) void
fetch_addresses(struct flow_graph *graph, const struct address_space *space, const struct perf_stack *stack)
{
    const struct address_cache *cache = &graph->branch_addresses;
    uint32_t hashes[PERF_MAX_ENTRIES];

    for (size_t i = 0; i < stack->count; i++) {
        hashes[i] = address_hash(key_of_entry(space, &stack->entries[i]));
        address_cache_fetch_slot(cache, hashes[i]);
    }
    address_cache_fetch_item(&graph->hit_addresses, address_hash(key_of_hit(space, stack->ip)));
    for (size_t i = 0; i < stack->count; i++)
        address_cache_fetch_item(cache, hashes[i]);
}

static uint32_t length_of_block(const struct perf_entry *entry, const struct perf_entry *end)
{
    if (entry + 1 == end || entry[1].to == 0)
        return NO_BLOCK;
    return (uint32_t)MIN(entry->from - entry[1].to, BEYOND_BELIEF);
}

size_t graph_find_records(struct flow_graph *graph, const struct address_space *space, const struct perf_stack *stack,
                          size_t first, struct graph_record *records)
{
    make_room(&graph->branch_addresses, &graph->branches, stack->count);
    make_room(&graph->hit_addresses, &graph->hits, 1);

    const struct perf_entry *const end = stack->entries + stack->count;
    const struct address_cache cache = graph->branch_addresses; /* a copy can stay in registers */
    struct graph_record *record = records;

    address_cache_fetch_slot(&graph->hit_addresses, address_hash(key_of_hit(space, stack->ip)));
    if (graph_outgrows_caches(graph))
        fetch_addresses(graph, space, stack);
    for (const struct perf_entry *entry = stack->entries + first; entry < end; entry++) {
        struct flow_branch *branch = address_cache_find(&cache, key_of_entry(space, entry));

        if (branch == NULL && is_dropped_as_empty(graph, entry))
            continue;
        if (branch == NULL)
            branch = add_branch(graph, space, stack, entry);
        record->branch = branch;
        record->block = NULL;
        record->flags = (uint32_t)entry->flags;
        record->length = length_of_block(entry, end);
        record++;
    }
    return (size_t)(record - records);
}

/* The index of the first tag that is `tag`, found without a branch; or SHORTLIST_BLOCKS. */
static unsigned find_tag(const struct block_shortlist *list, uint16_t tag)
{
    const __m128i equal = _mm_cmpeq_epi16(_mm_loadu_si128((const __m128i *)list->tags), _mm_set1_epi16((short)tag));

    return (unsigned)__builtin_ctz((unsigned)_mm_movemask_epi8(equal) | 1U << sizeof list->tags) / sizeof tag;
}

/* NULL if it is not on the list. */
static inline struct flow_block *listed_block(const struct chunks *blocks, const struct block_shortlist *list,
                                              uint32_t length)
{
    const unsigned index = length < UINT16_MAX ? find_tag(list, (uint16_t)(length + 1)) : SHORTLIST_BLOCKS;

    return index < SHORTLIST_BLOCKS ? chunks_item(blocks, list->numbers[index], sizeof(struct flow_block)) : NULL;
}

struct flow_block *graph_get_block(struct flow_graph *graph, struct flow_branch *last, uint32_t length, bool *added)
{
    struct flow_block *block = listed_block(&graph->blocks, &last->blocks, length);
    const unsigned free_index = find_tag(&last->blocks, 0);
    struct unlisted_block *unlisted = NULL;

    *added = false;
    if (block != NULL)
        return block;
    if (length < UINT16_MAX && free_index < SHORTLIST_BLOCKS) {
        last->blocks.tags[free_index] = (uint16_t)(length + 1);
        last->blocks.numbers[free_index] = (uint32_t)graph->block_count;
    } else {
        unlisted = key_map_get(&graph->unlisted_blocks, &(struct unlisted_block){last, length, NULL}, NULL);
        if (unlisted->block != NULL)
            return unlisted->block;
    }
    block = chunks_add(&graph->blocks, graph->block_count++, sizeof *block);
    *added = true;
    block->last = last;
    block->length = length;
    if (unlisted != NULL)
        unlisted->block = block;
    return block;
}

/* The next record is the one before it in time. */
static struct flow_block *block_of_record(struct flow_graph *graph, const struct graph_record *record)
{
    const struct place *start = &record[1].branch->to, *end = &record->branch->from;
    bool added;
    struct flow_block *block = graph_get_block(graph, record->branch, record->length, &added);

    if (added && start->object == end->object && end->address - start->address == record->length) {
        const struct block_code code = block_code_of(&graph->decoded_for_blocks, start, end);

        block->instructions = code.instructions;
        block->branches = code.branches & INT32_MAX;
        block->is_possible = code.is_possible || graph->raw;
    }
    return block;
}

/* Those that are on no shortlist come last, so that their places can be fetched meanwhile. */
void graph_find_blocks(struct flow_graph *graph, struct graph_record *records, size_t count)
{
    if (!graph->source->facts.has_blocks)
        return;

    const struct chunks blocks = graph->blocks;
    struct graph_record *unlisted[RECORDS_AT_ONCE];
    size_t unlisted_count = 0;

    for (struct graph_record *record = records; record < records + count; record++) {
        fetch_ahead(record[RECORDS_AHEAD].branch, offsetof(struct flow_branch, blocks));
        record->block = listed_block(&blocks, &record->branch->blocks, record->length);
        if (record->block == NULL && record->length != NO_BLOCK) {
            __builtin_prefetch(&record[0].branch->from);
            __builtin_prefetch(&record[1].branch->to);
            unlisted[unlisted_count++] = record;
        }
    }
    for (size_t i = 0; i < unlisted_count; i++)
        unlisted[i]->block = block_of_record(graph, unlisted[i]);
}

struct block_code graph_block_code(struct flow_graph *graph, const struct address_space *space, uint64_t start,
                                   uint64_t end)
{
    const struct place ends[] = {locate(graph, space, start), locate(graph, space, end)};

    return start != 0 && start <= end ? block_code_of(&graph->decoded, &ends[0], &ends[1]) : (struct block_code){0};
}

struct flow_hit *graph_find_hit(struct flow_graph *graph, const struct address_space *space, uint64_t ip)
{
    struct flow_hit *hit = address_cache_find(&graph->hit_addresses, key_of_hit(space, ip));

    if (hit == NULL) {
        const struct place place = locate(graph, space, ip);

        hit = key_map_get(&graph->hits, &place, NULL);
        address_cache_add(&graph->hit_addresses, key_of_hit(space, ip), hit);
    }
    return hit;
}
