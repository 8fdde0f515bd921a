/* The distinct branches and blocks of a recording, and the way to them from a record's raw addresses. */
#ifndef TOOLS_PROFILE_GRAPH_H
#define TOOLS_PROFILE_GRAPH_H

#include "tools/lbrlab/profile/source.h"

/* A record together with the TO of the one before it, so that one look-up gives both its branch and its block. */
struct graph_leg {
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
    struct key_map landings; /* the place of each run-time ip */
    struct graph_leg *legs;  /* a cache, with open addressing */
    size_t leg_count, leg_mask;
    bool has_repeats;
    struct key_map repeats;
};

void graph_init(struct flow_graph *graph, struct stack_source *source, bool raw);
void graph_clear(struct flow_graph *graph);

struct graph_leg *graph_add_leg(struct flow_graph *graph, const struct address_space *space,
                                const struct perf_entry *entry, uint64_t start);

static inline size_t graph_leg_hash(const struct address_space *space, const struct perf_entry *entry, uint64_t start)
{
    return (entry->from * 0x9e3779b97f4a7c15 ^ entry->to * 0xc2b2ae3d27d4eb4f ^
            (start + ((uintptr_t)space << 12)) * 0xbf58476d1ce4e5b9) >>
           36;
}

static inline bool graph_leg_matches(const struct graph_leg *leg, const struct address_space *space,
                                     const struct perf_entry *entry, uint64_t start)
{
    return ((leg->from ^ entry->from) | (leg->to ^ entry->to) | (leg->start ^ start) |
            ((uintptr_t)leg->space ^ (uintptr_t)space)) == 0;
}

/* The leg lasts until the next look-up. */
static inline struct graph_leg *graph_find_leg(struct flow_graph *graph, const struct address_space *space,
                                               const struct perf_entry *entry, uint64_t start)
{
    for (size_t slot = graph_leg_hash(space, entry, start);; slot++) {
        struct graph_leg *leg = &graph->legs[slot & graph->leg_mask];

        if (leg->branch == NULL)
            return graph_add_leg(graph, space, entry, start);
        if (graph_leg_matches(leg, space, entry, start))
            return leg;
    }
}

struct flow_hit *graph_find_hit(struct flow_graph *graph, const struct address_space *space, uint64_t ip);

/* Whether the newest record is a copy of the one before it, as Skylake makes, and no turn of a true loop. */
bool graph_is_doubled(struct flow_graph *graph, const struct address_space *space, const struct perf_stack *stack);

#endif
