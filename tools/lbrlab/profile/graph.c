#include "tools/lbrlab/profile/graph.h"

#include <stdlib.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/profile/code.h"

enum {
    /*
     * Each process and each change of its mappings brings new run-time addresses for the same code. Past this many, and
     * more than the code accounts for, their cache starts afresh.
     */
    CACHE_ALLOWANCE = 32768,
    CACHED_HITS = 4096,
    SMALL_PAGE_SHIFT = 12,
    LARGE_PAGE_SHIFT = 21,
    /* In place of a block's length: */
    NO_BLOCK = INT32_MAX,
    BEYOND_BELIEF = NO_BLOCK - 1, /* it runs backwards, or is longer than any code */
};

struct cached_branch {
    uint64_t from, to;
    const struct address_space *space;
    struct flow_branch *branch;
};

struct cached_hit {
    uint64_t ip;
    const struct address_space *space;
    struct flow_hit *hit;
};

/* The start of a flow_block. */
struct block_key {
    const struct flow_branch *last;
    uint32_t length;
};

enum {
    CACHED_BRANCH_KEY_SIZE = offsetof(struct cached_branch, branch),
    BLOCK_KEY_SIZE = offsetof(struct flow_block, instructions),
};

void graph_init(struct flow_graph *graph, struct stack_source *source)
{
    *graph = (struct flow_graph){
        .source = source,
        .raw = source->options.raw,
        .branches = KEY_MAP(struct flow_branch, 2 * sizeof(struct place)),
        .blocks = KEY_MAP(struct flow_block, BLOCK_KEY_SIZE),
        .hits = KEY_MAP(struct flow_hit, sizeof(struct place)),
        .decoded = decoded_code_empty(),
        .branch_at = KEY_MAP(struct cached_branch, CACHED_BRANCH_KEY_SIZE),
        .hit_at = allocate(CACHED_HITS, sizeof *graph->hit_at),
    };
}

void graph_clear_caches(struct flow_graph *graph)
{
    key_map_clear(&graph->decoded);
    key_map_clear(&graph->branch_at);
}

void graph_clear(struct flow_graph *graph)
{
    for (size_t i = 0; i < graph->branches.count; i++)
        free(((struct flow_branch *)key_map_item(&graph->branches, i))->cycles.cells);
    key_map_clear(&graph->branches);
    key_map_clear(&graph->blocks);
    key_map_clear(&graph->hits);
    graph_clear_caches(graph);
    free(graph->hit_at);
}

static struct place locate(const struct flow_graph *graph, const struct address_space *space, uint64_t address)
{
    return process_table_locate(&graph->source->processes, space, address);
}

static struct flow_branch *locate_branch(struct flow_graph *graph, const struct address_space *space,
                                         const struct perf_stack *stack, const struct perf_entry *entry)
{
    const struct place ends[] = {locate(graph, space, entry->from), locate(graph, space, entry->to)};
    bool added;
    struct flow_branch *branch = key_map_get(&graph->branches, ends, &added);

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

static struct flow_branch *find_branch(struct flow_graph *graph, const struct address_space *space,
                                       const struct perf_stack *stack, const struct perf_entry *entry)
{
    const struct cached_branch key = {.from = entry->from, .to = entry->to, .space = space};
    struct cached_branch *cached = key_map_guess(&graph->branch_at, key_hash(&key, CACHED_BRANCH_KEY_SIZE));

    if (cached != NULL && cached->from == key.from && cached->to == key.to && cached->space == space)
        return cached->branch;
    if (graph->branch_at.count > CACHE_ALLOWANCE + 2 * graph->branches.count)
        key_map_clear(&graph->branch_at);
    cached = key_map_get(&graph->branch_at, &key, NULL);
    cached->branch = locate_branch(graph, space, stack, entry);
    return cached->branch;
}

/* The next record is the one before it in time. */
static struct flow_block *get_block(struct flow_graph *graph, const struct graph_record *record)
{
    const struct place *start = &record[1].branch->to, *end = &record->branch->from;
    bool added;
    struct flow_block *block =
        key_map_get(&graph->blocks, &(struct block_key){.last = record->branch, .length = record->length}, &added);

    if (added && start->object == end->object && end->address - start->address == record->length) {
        const struct block_code code = block_code_of(&graph->decoded, start, end);

        block->instructions = code.instructions;
        block->branches = code.branches & INT32_MAX;
        block->is_possible = code.is_possible || graph->raw;
    }
    return block;
}

static uint32_t length_of_block(const struct perf_entry *entry, const struct perf_entry *end)
{
    if (entry + 1 == end || entry[1].to == 0)
        return NO_BLOCK;
    return entry->from - entry[1].to < BEYOND_BELIEF ? (uint32_t)(entry->from - entry[1].to) : BEYOND_BELIEF;
}

/* A large program's blocks outgrow the caches. So each step is taken for the whole stack, and fetches for the next. */
static void find_blocks(struct flow_graph *graph, struct graph_record *records, size_t count)
{
    for (struct graph_record *record = records; record < records + count; record++) {
        record->block = key_map_guess(&graph->blocks, record->hash);
        __builtin_prefetch(record->block);
    }
    for (struct graph_record *record = records; record < records + count; record++) {
        const struct flow_block *guess = record->block;

        if (guess == NULL || guess->last != record->branch || guess->length != record->length)
            record->block = record->length != NO_BLOCK ? get_block(graph, record) : NULL;
    }
}

size_t graph_find_records(struct flow_graph *graph, const struct address_space *space, const struct perf_stack *stack,
                          size_t first, struct graph_record *records)
{
    const struct perf_entry *const end = stack->entries + stack->count;
    struct graph_record *record = records;

    for (const struct perf_entry *entry = stack->entries + first; entry < end; entry++) {
        if (is_dropped_as_empty(graph, entry))
            continue;

        const struct block_key key = {.last = find_branch(graph, space, stack, entry),
                                      .length = length_of_block(entry, end)};

        *record = (struct graph_record){.branch = (struct flow_branch *)(uintptr_t)key.last,
                                        .flags = (uint32_t)entry->flags,
                                        .length = key.length,
                                        .hash = key_hash(&key, BLOCK_KEY_SIZE)};
        key_map_prefetch(&graph->blocks, record->hash);
        record++;
    }
    if (graph->source->facts.has_blocks)
        find_blocks(graph, records, (size_t)(record - records));
    return (size_t)(record - records);
}

struct block_code graph_block_code(struct flow_graph *graph, const struct address_space *space, uint64_t start,
                                   uint64_t end)
{
    const struct place ends[] = {locate(graph, space, start), locate(graph, space, end)};

    return start != 0 && start <= end ? block_code_of(&graph->decoded, &ends[0], &ends[1]) : (struct block_code){0};
}

struct flow_hit *graph_find_hit(struct flow_graph *graph, const struct address_space *space, uint64_t ip)
{
    struct cached_hit *cached = &graph->hit_at[hash_word((uintptr_t)space, ip) % CACHED_HITS];

    if (cached->hit == NULL || cached->ip != ip || cached->space != space) {
        const struct place place = locate(graph, space, ip);

        *cached = (struct cached_hit){.ip = ip, .space = space, .hit = key_map_get(&graph->hits, &place, NULL)};
    }
    return cached->hit;
}
