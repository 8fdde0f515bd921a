/* The distinct branches and blocks of a recording, and the way to them from a stack's run-time addresses. */
#ifndef TOOLS_PROFILE_GRAPH_H
#define TOOLS_PROFILE_GRAPH_H

#include "tools/lbrlab/profile/address_cache.h"
#include "tools/lbrlab/profile/block_code.h"
#include "tools/lbrlab/profile/source.h"

struct flow_graph {
    struct stack_source *source;
    bool raw;
    struct key_map branches, hits;
    struct chunks blocks;
    _Atomic size_t block_count;
    struct key_map unlisted_blocks; /* finds those that are not on their branch's shortlist */
    /* The rest are caches. */
    struct key_map decoded, decoded_for_blocks; /* the second is that of graph_find_blocks */
    struct address_cache branch_addresses, hit_addresses;
};

struct graph_record {
    struct flow_branch *branch;
    struct flow_block *block; /* that ends at it, even if impossible; NULL if there is no record before, or no blocks */
    uint32_t flags;           /* the low half of the entry's */
    uint32_t length;          /* private */
};

enum {
    /* Cached addresses; about as many as the CPU's own caches hold, with their branches and blocks. */
    FETCH_AHEAD_FROM = 4096,
    /*
     * Beyond that, a loop over records fetches what the record this far ahead will need; a quick loop looks further.
     * So an array of records ends with that many spare ones, which may be zero or out of date.
     */
    RECORDS_AHEAD = 24,
    RECORDS_FAR_AHEAD = 48,
    RECORDS_AT_ONCE = 2 * PERF_MAX_ENTRIES,
};

static inline bool graph_outgrows_caches(const struct flow_graph *graph)
{
    return graph->branch_addresses.count > FETCH_AHEAD_FROM;
}

/* The pointer may be a spare record's. GCC takes a function that only fetches to do nothing, unless it is inlined. */
static inline __attribute__((always_inline)) void fetch_ahead(const void *pointer, size_t offset)
{
    __builtin_prefetch((const void *)((uintptr_t)pointer + offset));
}

_Static_assert((int)MISPREDICTED == (int)ENTRY_MISPREDICTED && (int)PREDICTED == (int)ENTRY_PREDICTED,
               "prediction_of relies on it");

/* As in perf, "predicted" wins if both flags are set. */
static inline enum branch_prediction prediction_of(uint64_t flags)
{
    return (enum branch_prediction)((flags & (ENTRY_PREDICTED | ENTRY_MISPREDICTED)) & ~(flags >> 1 & 1));
}

static inline bool is_mispredicted(uint64_t flags)
{
    return (flags & (ENTRY_PREDICTED | ENTRY_MISPREDICTED)) == ENTRY_MISPREDICTED;
}

static inline bool is_dropped_as_empty(const struct flow_graph *graph, const struct perf_entry *entry)
{
    return (entry->from | entry->to) == 0 && !graph->raw;
}

void graph_init(struct flow_graph *graph, struct stack_source *source);
/* Frees what only makes look-ups faster. */
void graph_clear_caches(struct flow_graph *graph);
void graph_clear(struct flow_graph *graph);

/* Makes a record of each entry from `first` on that is not dropped as empty, and returns how many. */
size_t graph_find_records(struct flow_graph *graph, const struct address_space *space, const struct perf_stack *stack,
                          size_t first, struct graph_record *records);
/*
 * Gives records their blocks. They may be of several stacks, one after another, up to RECORDS_AT_ONCE. One thread may
 * run this while another finds records, hits and code.
 */
void graph_find_blocks(struct flow_graph *graph, struct graph_record *records, size_t count);

static inline struct flow_block *graph_block(const struct flow_graph *graph, size_t number)
{
    return chunks_item(&graph->blocks, number, sizeof(struct flow_block));
}

/* Finds the block, or adds one that is zero but for these two. */
struct flow_block *graph_get_block(struct flow_graph *graph, struct flow_branch *last, uint32_t length, bool *added);

/* What the code says of the block between two run-time addresses. */
struct block_code graph_block_code(struct flow_graph *graph, const struct address_space *space, uint64_t start,
                                   uint64_t end);

/* Of the stack whose records were found last. */
struct flow_hit *graph_find_hit(struct flow_graph *graph, const struct address_space *space, uint64_t ip);

#endif
