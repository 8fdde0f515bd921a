/*
 * The passes over a recording, one after another:
 *
 *   1. The survey finds the processes and their mappings, which perf may write after the samples that need them.
 *   2. Only if a file was matched by name alone, a pass tests it (fit.h).
 *   3. Only if a branch without code may be doubled, a pass decides that (doubled.h).
 *   4. The pass that the view asked for.
 *
 * Most recordings map some library that has no build id and that no record lies in. So that this does not cost the
 * totals a pass, recording_flow counts first, and tests only the files that it then used. If one of those is dropped,
 * it counts again. A visitor cannot be taken back in that way.
 */
#include "tools/lbrlab/profile/recording.h"

#include <stdlib.h>

#include "tools/lbrlab/common/input.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/perfdata/parts.h"
#include "tools/lbrlab/profile/counting.h"
#include "tools/lbrlab/profile/doubled.h"
#include "tools/lbrlab/profile/fit.h"
#include "tools/lbrlab/profile/time_order.h"

/* A record of a perf.data has at most 64 KiB. */
enum { MAX_ENTRIES = UINT16_MAX / sizeof(struct perf_entry) };

struct recording {
    struct stack_source source;
    struct doubled_records doubled;
    struct flow_graph graph;
    struct omissions left_out; /* by the latest pass */
    struct record_counter counter;
    bool has_flow;
    struct flow flow;
    const struct flow_visitor *visitor;
    const struct stack_receiver *receiver;
    struct flow_record records[MAX_ENTRIES];
    struct perf_entry entries[MAX_ENTRIES];
};

/* What is no perf.data can only be a log. */
static bool check_size(int copy, uint64_t size, struct error *error)
{
    return size <= LOG_MAX_FILE_SIZE || is_perf_data(copy) ||
           error_add(error, "it is no perf.data, and too long for a log");
}

int recording_open_input(const char *path, struct error *error)
{
    return input_open_seekable(perf_main_file(path), check_size, error);
}

struct recording *recording_new(const struct recording_options *options)
{
    struct recording *recording = allocate(1, sizeof *recording);

    source_init(&recording->source, options);
    graph_init(&recording->graph, &recording->source);
    recording->doubled = doubled_records_empty();
    return recording;
}

bool recording_add_file(struct recording *recording, const char *path, struct error *error)
{
    return object_store_add_file(&recording->source.store, path, error);
}

bool recording_read(struct recording *recording, const char *path, int descriptor, struct error *error)
{
    const struct stack_receiver survey = {.stack = doubled_records_survey, .context = &recording->doubled};

    recording->source.facts.path = path;
    if (!source_read(&recording->source, descriptor, &survey, error))
        return false;
    if (recording->source.facts.raw || !recording->source.facts.has_blocks)
        doubled_records_clear(&recording->doubled);
    return true;
}

void recording_free(struct recording *recording)
{
    free(recording->flow.branches);
    free(recording->flow.blocks);
    free(recording->flow.hits);
    graph_clear(&recording->graph);
    doubled_records_clear(&recording->doubled);
    source_clear(&recording->source);
    free(recording);
}

const struct recording_facts *recording_facts(const struct recording *recording)
{
    return &recording->source.facts;
}

/*
 * False if a file was dropped. The graph's places pointed into it, so the graph is then empty again. No view has such a
 * place yet, since every file that a pass uses is tested before its results are shown.
 */
static bool test_files(struct recording *recording)
{
    if (fit_test_files(&recording->source))
        return true;
    graph_clear(&recording->graph);
    graph_init(&recording->graph, &recording->source);
    return false;
}

static void read_all(struct recording *recording, const struct stack_receiver *receiver, const char *activity)
{
    doubled_records_prepare(&recording->doubled, &recording->source);
    recording->left_out = (struct omissions){0};
    source_visit(&recording->source, receiver, activity);
}

/* Returns how many of the newest entries to pass over. */
static size_t begin_stack(struct recording *recording, const struct perf_stack *stack,
                          const struct address_space **space)
{
    *space = process_table_find(&recording->source.processes, stack->pid, stack->time);

    const bool doubled = is_doubled(&recording->doubled, &recording->graph, *space, stack);

    recording->left_out.doubled_records += doubled;
    return doubled;
}

static bool drops_as_empty(struct recording *recording, const struct perf_entry *entry)
{
    const bool dropped = is_dropped_as_empty(&recording->graph, entry);

    if (dropped)
        recording->left_out.empty_entries++;
    return dropped;
}

static void show_sample(void *context, const struct perf_stack *stack)
{
    struct recording *recording = context;
    const struct address_space *space;
    size_t count = 0;

    for (size_t i = begin_stack(recording, stack, &space); i < stack->count; i++) {
        const struct perf_entry *entry = &stack->entries[i];

        if (drops_as_empty(recording, entry))
            continue;

        const struct graph_edge *edge = graph_find_edge(&recording->graph, space, stack, i);

        if (edge->block == NULL && edge->start != 0)
            recording->left_out.impossible_blocks++;
        recording->records[count++] = (struct flow_record){
            .branch = edge->branch,
            .cycles = cycles_of(entry->flags),
            .prediction = prediction_of(entry->flags),
            .aborted = entry->flags & ENTRY_ABORTED,
        };
    }

    const struct flow_sample sample = {
        .ip = graph_find_hit(&recording->graph, space, stack->ip)->ip,
        .period = stack->period,
        .repeat = stack->repeat,
        .count = count,
        .records = recording->records,
    };

    recording->visitor->sample(recording->visitor->context, &sample);
}

void recording_visit(struct recording *recording, const struct flow_visitor *visitor)
{
    recording->visitor = visitor;
    fit_find_files(&recording->source);
    test_files(recording);
    read_all(recording, &(struct stack_receiver){.stack = show_sample, .context = recording}, "reading");
}

static void count_sample(void *context, const struct perf_stack *stack)
{
    struct recording *recording = context;
    const struct address_space *space;
    const size_t first = begin_stack(recording, stack, &space);

    counter_add(&recording->counter, space, stack, first);

    struct flow_hit *hit = graph_find_hit(&recording->graph, space, stack->ip);

    hit->samples++;
    hit->period += stack->period;
    recording->flow.samples++;
    recording->flow.period += stack->period;
}

/* Branches, blocks and hits all start with their places. */
static int compare_first_places(const void *left, const void *right)
{
    return place_compare(*(const struct place *const *)left, *(const struct place *const *)right);
}

static int compare_both_places(const void *left, const void *right)
{
    const int order = compare_first_places(left, right);

    return order != 0 ? order
                      : place_compare(*(const struct place *const *)left + 1, *(const struct place *const *)right + 1);
}

/* Asking whether a record is doubled may have added a block that then never ran. */
static void list_blocks(struct flow *flow, const struct key_map *blocks)
{
    flow->blocks = key_map_sorted(blocks, compare_both_places);
    for (size_t i = 0; i < blocks->count; i++) {
        if (flow_block_count(flow->blocks[i]) > 0)
            flow->blocks[flow->block_count++] = flow->blocks[i];
    }
}

static void count_all(struct recording *recording)
{
    recording->flow = (struct flow){0};
    recording->counter = (struct record_counter){.graph = &recording->graph, .left_out = &recording->left_out};
    read_all(recording, &(struct stack_receiver){.stack = count_sample, .context = recording}, "reading");
    counter_finish(&recording->counter);
}

const struct flow *recording_flow(struct recording *recording)
{
    const struct flow_graph *graph = &recording->graph;
    struct flow *flow = &recording->flow;

    if (recording->has_flow)
        return flow;
    recording->has_flow = true;
    do
        count_all(recording);
    while (!test_files(recording));
    flow->branches = key_map_sorted(&graph->branches, compare_both_places);
    flow->branch_count = graph->branches.count;
    flow->hits = key_map_sorted(&graph->hits, compare_first_places);
    flow->hit_count = graph->hits.count;
    list_blocks(flow, &graph->blocks);
    for (size_t i = 0; i < flow->branch_count; i++) {
        const struct flow_branch *branch = flow->branches[i];

        for (size_t state = 0; state < PREDICTION_STATES; state++)
            flow->counts[state] += branch->counts[state];
        flow->records += flow_branch_count(branch);
        flow->cycles += cycle_tally_sum(&branch->cycles);
    }
    return flow;
}

static void clean_stack(void *context, const struct perf_stack *stack)
{
    struct recording *recording = context;
    struct perf_stack clean = *stack;
    const struct address_space *space;

    clean.entries = recording->entries;
    clean.classes = NULL;
    clean.count = 0;
    for (size_t i = begin_stack(recording, stack, &space); i < stack->count; i++) {
        __builtin_prefetch((const void *)((uintptr_t)&stack->entries[i] + READ_AHEAD), 0, 0);
        if (!drops_as_empty(recording, &stack->entries[i]))
            recording->entries[clean.count++] = stack->entries[i];
    }
    recording->receiver->stack(recording->receiver->context, &clean);
}

void recording_visit_stacks(struct recording *recording, const struct stack_receiver *receiver, bool with_progress)
{
    const struct stack_receiver cleaner = {.stack = clean_stack, .context = recording};
    struct time_order order = {.file = &recording->source.perf, .receiver = &cleaner};
    const struct stack_receiver sorter = {.stack = time_order_take, .context = &order};

    recording->receiver = receiver;
    doubled_records_find_files(&recording->doubled, &recording->source);
    test_files(recording);
    read_all(recording, recording->source.perf.out_of_order ? &sorter : &cleaner, with_progress ? "reading" : NULL);
    time_order_finish(&order);
}

struct omissions recording_omissions(const struct recording *recording)
{
    struct omissions omissions = recording->left_out;

    /* Unless every branch was recorded, no pair of records is expected to make a block. */
    if (!recording->source.facts.has_blocks)
        omissions.impossible_blocks = 0;
    return omissions;
}
