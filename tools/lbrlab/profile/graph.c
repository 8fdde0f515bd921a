#include "tools/lbrlab/profile/graph.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/profile/code.h"

enum {
    FIRST_EDGE_SLOTS = 1024,
    /*
     * Each process and each change of its mappings brings new raw addresses for the same code. Past this many, and
     * more than the code accounts for, the caches start afresh.
     */
    CACHE_ALLOWANCE = 32768,
    SMALL_PAGE_SHIFT = 12,
    LARGE_PAGE_SHIFT = 21,
};

struct cached_ip {
    uint64_t ip;
    const struct address_space *space;
    struct flow_hit *hit;
};

/* A run-time pair that followed itself. */
struct graph_repeat {
    uint64_t from, to;
    uint64_t newest, deeper;
};

void graph_init(struct flow_graph *graph, struct stack_source *source, bool raw)
{
    *graph = (struct flow_graph){
        .source = source,
        .raw = raw,
        .branches = KEY_MAP(struct flow_branch, 2 * sizeof(struct place)),
        .blocks = KEY_MAP(struct flow_block, 2 * sizeof(struct place)),
        .hits = KEY_MAP(struct flow_hit, sizeof(struct place)),
        .ips = KEY_MAP(struct cached_ip, offsetof(struct cached_ip, hit)),
        .repeats = KEY_MAP(struct graph_repeat, offsetof(struct graph_repeat, newest)),
        .edges = must_have(calloc(FIRST_EDGE_SLOTS, sizeof *graph->edges)),
        .edge_mask = FIRST_EDGE_SLOTS - 1,
    };
}

void graph_clear(struct flow_graph *graph)
{
    for (size_t i = 0; i < graph->branches.count; i++)
        free(((struct flow_branch *)key_map_item(&graph->branches, i))->cycles.cells);
    key_map_clear(&graph->branches);
    key_map_clear(&graph->blocks);
    key_map_clear(&graph->hits);
    key_map_clear(&graph->ips);
    key_map_clear(&graph->repeats);
    free(graph->edges);
}

static struct place locate(const struct flow_graph *graph, const struct address_space *space, uint64_t address)
{
    return process_table_locate(&graph->source->processes, space, address);
}

static struct flow_branch *find_branch(struct flow_graph *graph, const struct address_space *space,
                                       const struct perf_entry *entry)
{
    const struct place ends[] = {locate(graph, space, entry->from), locate(graph, space, entry->to)};
    bool added;
    struct flow_branch *branch = key_map_get(&graph->branches, ends, &added);

    if (!added)
        return branch;
    branch->branch_class = source_class_of(graph->source, entry->flags);
    if (branch->branch_class == LBRLAB_UNKNOWN)
        branch->branch_class = class_from_code(&branch->from, entry->from, entry->to);
    branch->backward = entry->to <= entry->from;
    branch->crosses_2m = (entry->from ^ entry->to) >> LARGE_PAGE_SHIFT != 0;
    branch->crosses_4k = (entry->from ^ entry->to) >> SMALL_PAGE_SHIFT != 0 && !branch->crosses_2m;
    return branch;
}

static struct flow_block *find_block(struct flow_graph *graph, const struct graph_edge *edge)
{
    if (!graph->source->facts.has_blocks || edge->start == 0 || edge->start > edge->from)
        return NULL;

    const struct place ends[] = {locate(graph, edge->space, edge->start), edge->branch->from};
    struct flow_block *block = key_map_find(&graph->blocks, ends);
    uint32_t instructions;

    if (block == NULL && (block_is_possible(&ends[0], &ends[1], &instructions) || graph->raw)) {
        block = key_map_get(&graph->blocks, ends, NULL);
        block->instructions = instructions;
    }
    return block;
}

static struct graph_edge *insert_edge(struct flow_graph *graph, const struct graph_edge *edge)
{
    size_t slot = graph_edge_hash(edge->space, &(struct perf_entry){edge->from, edge->to, 0}, edge->start);

    while (graph->edges[slot & graph->edge_mask].branch != NULL)
        slot++;
    graph->edge_count++;
    graph->edges[slot & graph->edge_mask] = *edge;
    return &graph->edges[slot & graph->edge_mask];
}

static void make_room_for_edge(struct flow_graph *graph)
{
    struct graph_edge *old = graph->edges;
    const size_t slots = graph->edge_mask + 1;

    /* While it is small, a sparse table costs little and spares most second probes. */
    if (graph->edge_count < (slots < CACHE_ALLOWANCE ? slots / 8 : slots - slots / 4))
        return;

    const bool is_stale = graph->edge_count > CACHE_ALLOWANCE + 2 * (graph->branches.count + graph->blocks.count);

    graph->edge_count = 0;
    if (is_stale) {
        memset(old, 0, slots * sizeof *old);
        return;
    }
    graph->edge_mask = 2 * slots - 1;
    graph->edges = must_have(calloc(2 * slots, sizeof *old));
    for (size_t i = 0; i < slots; i++) {
        if (old[i].branch != NULL)
            insert_edge(graph, &old[i]);
    }
    free(old);
}

struct graph_edge *graph_add_edge(struct flow_graph *graph, const struct address_space *space,
                                  const struct perf_entry *entry, uint64_t start)
{
    struct graph_edge edge = {entry->from, entry->to, start, space, .branch = find_branch(graph, space, entry)};

    edge.block = find_block(graph, &edge);
    make_room_for_edge(graph);
    return insert_edge(graph, &edge);
}

struct flow_hit *graph_find_hit(struct flow_graph *graph, const struct address_space *space, uint64_t ip)
{
    if (graph->ips.count > CACHE_ALLOWANCE + 2 * graph->hits.count)
        key_map_clear(&graph->ips);

    struct cached_ip *cached = key_map_get(&graph->ips, &(struct cached_ip){ip, space, NULL}, NULL);

    if (cached->hit == NULL) {
        const struct place place = locate(graph, space, ip);

        cached->hit = key_map_get(&graph->hits, &place, NULL);
    }
    return cached->hit;
}

static bool repeats_older(const struct perf_entry *entry)
{
    return entry[0].from == entry[1].from && entry[0].to == entry[1].to && entry->from != 0;
}

static void count_repeats(void *context, const struct perf_stack *stack)
{
    struct key_map *repeats = context;

    for (size_t i = 0; i + 1 < stack->count; i++) {
        const struct perf_entry *entry = &stack->entries[i];

        /* Of a run of turns, the first two say all there is to know. */
        if (!repeats_older(entry) || (i > 1 && repeats_older(entry - 1)))
            continue;

        struct graph_repeat *repeat = key_map_get(repeats, (const uint64_t[]){entry->from, entry->to}, NULL);

        repeat->newest += i == 0;
        repeat->deeper += i != 0;
    }
}

/* A true loop shows at every depth; the erratum, only at the top. This costs one more reading of the input. */
static bool repeats_only_when_newest(struct flow_graph *graph, const struct perf_entry *entry)
{
    if (!graph->has_repeats)
        source_visit(graph->source, &(struct stack_receiver){count_repeats, &graph->repeats}, NULL);
    graph->has_repeats = true;

    const struct graph_repeat *repeat = key_map_find(&graph->repeats, (const uint64_t[]){entry->from, entry->to});

    return repeat != NULL && repeat->deeper == 0 && repeat->newest > 1;
}

bool graph_is_doubled(struct flow_graph *graph, const struct address_space *space, const struct perf_stack *stack)
{
    const struct perf_entry *entries = stack->entries;

    if (graph->raw || !graph->source->facts.has_blocks || stack->count < 2 || !repeats_older(entries))
        return false;
    /* The CPUs that have the erratum all count cycles. A recording of one ring rightly repeats a branch from the other.
     */
    if ((uint16_t)((entries[0].flags | entries[1].flags) >> ENTRY_CYCLES_SHIFT) == 0 ||
        (entries->from ^ entries->to) >> 63 != 0)
        return false;

    const struct flow_block *block = graph_find_edge(graph, space, entries, entries->to)->block;

    return block == NULL || (block->instructions == 0 && repeats_only_when_newest(graph, entries));
}
