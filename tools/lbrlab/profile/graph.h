/* The distinct branches and blocks of a recording, and the way to them from a record's raw addresses. */
#ifndef TOOLS_PROFILE_GRAPH_H
#define TOOLS_PROFILE_GRAPH_H

#include "tools/lbrlab/profile/source.h"

/*
 * An edge is a record's run-time addresses, together with the TO of the record before it. Edges are cached, so that one
 * look-up gives both the record's branch and the block that ends there.
 */
struct graph_edge {
    uint64_t from, to, start; /* `start` is 0 if there is no record before */
    const struct address_space *space;
    struct flow_branch *branch;
    struct flow_block *block;  /* or NULL */
    uint32_t uses, hot_number; /* for counting.c */
};

struct flow_graph {
    struct stack_source *source;
    bool raw;
    struct key_map branches, blocks, hits;
    struct key_map ips;       /* a cache of the hit of each run-time ip */
    struct graph_edge *edges; /* a cache, with open addressing */
    size_t edge_count, edge_mask;
};

void graph_init(struct flow_graph *graph, struct stack_source *source);
void graph_clear(struct flow_graph *graph);

/* The entry before that one in time; all zero for the oldest. */
static inline const struct perf_entry *older_than(const struct perf_stack *stack, size_t index)
{
    static const struct perf_entry none;

    return index + 1 < stack->count ? &stack->entries[index + 1] : &none;
}

struct graph_edge *graph_add_edge(struct flow_graph *graph, const struct address_space *space,
                                  const struct perf_stack *stack, size_t index);

static inline size_t graph_edge_hash(const struct address_space *space, const struct perf_entry *entry, uint64_t start)
{
    return (entry->from * 0x9e3779b97f4a7c15 ^ entry->to * 0xc2b2ae3d27d4eb4f ^
            (start + ((uintptr_t)space << 12)) * 0xbf58476d1ce4e5b9) >>
           36;
}

static inline bool graph_edge_matches(const struct graph_edge *edge, const struct address_space *space,
                                      const struct perf_entry *entry, uint64_t start)
{
    return ((edge->from ^ entry->from) | (edge->to ^ entry->to) | (edge->start ^ start) |
            ((uintptr_t)edge->space ^ (uintptr_t)space)) == 0;
}

/* The edge lasts until the next look-up. */
static inline struct graph_edge *graph_find_edge(struct flow_graph *graph, const struct address_space *space,
                                                 const struct perf_stack *stack, size_t index)
{
    const struct perf_entry *entry = &stack->entries[index];
    const uint64_t start = older_than(stack, index)->to;

    for (size_t slot = graph_edge_hash(space, entry, start);; slot++) {
        struct graph_edge *edge = &graph->edges[slot & graph->edge_mask];

        if (edge->branch == NULL)
            return graph_add_edge(graph, space, stack, index);
        if (graph_edge_matches(edge, space, entry, start))
            return edge;
    }
}

struct flow_hit *graph_find_hit(struct flow_graph *graph, const struct address_space *space, uint64_t ip);

#endif
