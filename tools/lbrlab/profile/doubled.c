#include "lib/lbr/layout.h"
#include "tools/lbrlab/profile/errata.h"
#include "tools/lbrlab/profile/doubled.h"

#include "tools/lbrlab/symbols/search.h"

struct repeated_branch {
    uint64_t from, to;
    uint64_t times_at_top;
    bool repeats_deeper;
};

struct repeat_site {
    uint64_t from, to, pid;
    uint64_t time; /* when it was first seen */
    bool is_timed;
};

struct doubled_records doubled_records_empty(void)
{
    return (struct doubled_records){
        .repeats = KEY_MAP(struct repeated_branch, offsetof(struct repeated_branch, times_at_top)),
        .sites = KEY_MAP(struct repeat_site, offsetof(struct repeat_site, time)),
    };
}

void doubled_records_clear(struct doubled_records *doubled)
{
    key_map_clear(&doubled->repeats);
    key_map_clear(&doubled->sites);
}

static bool repeats_older(const struct perf_stack *stack, size_t index)
{
    const struct perf_entry *entry = &stack->entries[index];

    return index + 1 < stack->count && entry[0].from == entry[1].from && entry[0].to == entry[1].to && entry->from != 0;
}

/* A branch between user and kernel rightly repeats in a recording of one ring, which lacks the way back. */
static bool may_be_doubled(const struct perf_stack *stack)
{
    return repeats_older(stack, 0) && (stack->entries->from ^ stack->entries->to) >> 63 == 0;
}

static bool is_timed(const struct perf_stack *stack)
{
    return cycles_of(stack->entries[0].flags | stack->entries[1].flags) != 0;
}

/* The CPUs that have the erratum all count cycles, unless perf was told no_cycles. Then only their model tells. */
static bool may_have_erratum(const struct stack_source *source, bool timed)
{
    return timed || source->facts.traits & ERRATUM_SKL186;
}

void doubled_records_survey(void *context, const struct perf_stack *stack)
{
    struct doubled_records *doubled = context;
    bool added;

    if (!repeats_older(stack, 0))
        return;

    const struct repeat_site site = {
        .from = stack->entries->from, .to = stack->entries->to, .pid = stack->pid, .time = stack->time};
    struct repeated_branch *branch =
        key_map_get(&doubled->repeats, &(struct repeated_branch){.from = site.from, .to = site.to}, NULL);

    branch->times_at_top++;
    branch->repeats_deeper |= repeats_older(stack, 1);
    if (!may_be_doubled(stack))
        return;

    struct repeat_site *known = key_map_get(&doubled->sites, &site, &added);

    if (added)
        *known = site;
    known->is_timed |= is_timed(stack);
}

static struct repeated_branch *find_repeat(const struct doubled_records *doubled, uint64_t from, uint64_t to)
{
    return key_map_find(&doubled->repeats, (const uint64_t[]){from, to});
}

static bool repeats_only_at_top(const struct doubled_records *doubled, uint64_t from, uint64_t to)
{
    const struct repeated_branch *branch = find_repeat(doubled, from, to);

    return branch != NULL && branch->times_at_top > 1 && !branch->repeats_deeper;
}

static void note_deeper_repeats(void *context, const struct perf_stack *stack)
{
    for (size_t i = 1; i < stack->count; i++) {
        const struct perf_entry *entry = &stack->entries[i];
        /* One look-up will do for a whole run of iterations. */
        const bool starts_run = repeats_older(stack, i) && (i == 1 || !repeats_older(stack, i - 1));
        struct repeated_branch *branch = starts_run ? find_repeat(context, entry->from, entry->to) : NULL;

        if (branch != NULL)
            branch->repeats_deeper = true;
    }
}

static const struct address_space *space_of(const struct repeat_site *site, struct stack_source *source)
{
    return process_table_find(&source->processes, (uint32_t)site->pid, site->time);
}

void doubled_records_find_files(const struct doubled_records *doubled, struct stack_source *source)
{
    for (size_t i = 0; i < doubled->sites.count; i++) {
        const struct repeat_site *site = key_map_item(&doubled->sites, i);
        const struct object_mapping *mapping =
            process_table_mapping(&source->processes, space_of(site, source), site->from);

        if (mapping != NULL && may_have_erratum(source, site->is_timed))
            object_find_file(mapping->object);
    }
}

static bool is_in_doubt(const struct doubled_records *doubled, const struct repeat_site *site, struct flow_graph *graph)
{
    if (site->to > site->from || !may_have_erratum(graph->source, site->is_timed) ||
        !repeats_only_at_top(doubled, site->from, site->to))
        return false;

    const struct block_code block = graph_block_code(graph, space_of(site, graph->source), site->to, site->from);

    return block.is_possible && block.instructions == 0;
}

void doubled_records_prepare(struct doubled_records *doubled, struct flow_graph *graph)
{
    const struct stack_receiver receiver = {.stack = note_deeper_repeats, .context = doubled};

    for (size_t i = 0; i < doubled->sites.count && !doubled->has_seen_every_entry; i++) {
        doubled->has_seen_every_entry = is_in_doubt(doubled, key_map_item(&doubled->sites, i), graph);
        if (doubled->has_seen_every_entry)
            source_visit(graph->source, &receiver, NULL);
    }
}

bool is_doubled(const struct doubled_records *doubled, struct flow_graph *graph, const struct address_space *space,
                const struct perf_stack *stack)
{
    if (graph->raw || !may_be_doubled(stack) || !may_have_erratum(graph->source, is_timed(stack)) ||
        !has_every_branch(graph->source, stack))
        return false;

    const struct perf_entry *newest = stack->entries;
    const struct block_code block = graph_block_code(graph, space, newest->to, newest->from);

    return !block.is_possible || (block.instructions == 0 && repeats_only_at_top(doubled, newest->from, newest->to));
}
