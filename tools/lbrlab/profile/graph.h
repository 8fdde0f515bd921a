/* The distinct branches and blocks of a recording, and the way to them from a record's raw addresses. */
#ifndef TOOLS_PROFILE_GRAPH_H
#define TOOLS_PROFILE_GRAPH_H

#include "tools/lbrlab/profile/source.h"

/* A record together with the TO of the one before it, so that one look-up gives both its branch and its block. */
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
    struct key_map ips;       /* the place of each run-time ip */
    struct graph_edge *edges; /* a cache, with open addressing */
    size_t edge_count, edge_mask;
    bool has_repeats;
    struct key_map repeats;
};

void graph_init(struct flow_graph *graph, struct stack_source *source, bool raw);
void graph_clear(struct flow_graph *graph);

struct graph_edge *graph_add_edge(struct flow_graph *graph, const struct address_space *space,
                                  const struct perf_entry *entry, uint64_t start);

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
                                                 const struct perf_entry *entry, uint64_t start)
{
    for (size_t slot = graph_edge_hash(space, entry, start);; slot++) {
        struct graph_edge *edge = &graph->edges[slot & graph->edge_mask];

        if (edge->branch == NULL)
            return graph_add_edge(graph, space, entry, start);
        if (graph_edge_matches(edge, space, entry, start))
            return edge;
    }
}

struct flow_hit *graph_find_hit(struct flow_graph *graph, const struct address_space *space, uint64_t ip);

/* Whether the newest record is a copy of the one before it, as Skylake makes, and no turn of a true loop. */
bool graph_is_doubled(struct flow_graph *graph, const struct address_space *space, const struct perf_stack *stack);

#endif
