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

#include "lib/lbr/layout.h"
#include "tools/lbrlab/common/input.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/perfdata/parts.h"
#include "tools/lbrlab/profile/doubled.h"
#include "tools/lbrlab/profile/errata.h"
#include "tools/lbrlab/profile/fit.h"
#include "tools/lbrlab/profile/time_order.h"
#include "tools/lbrlab/profile/totals.h"

/* Branches and blocks stay in memory, and a small compressed file could name many millions. This many always may. */
enum { GRAPH_ALLOWANCE = 131072, GRAPH_PER_BYTE = 2 };

struct recording {
    struct stack_source source;
    struct doubled_records doubled;
    struct flow_graph graph;
    struct omissions left_out; /* by the latest pass */
    struct key_map processes;  /* of the flow */
    bool has_flow;
    struct flow flow;
    const struct flow_visitor *visitor;
    const struct stack_receiver *receiver;
    struct stack_batcher batcher;
    struct flow_record records[PERF_MAX_ENTRIES];
    struct perf_entry entries[PERF_MAX_ENTRIES];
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

static uint64_t graph_limit(const struct recording *recording)
{
    return recording->source.facts.is_log ? UINT64_MAX
                                          : GRAPH_ALLOWANCE + GRAPH_PER_BYTE * recording->source.perf.total_size;
}

/* A record adds at most a branch and a block, so only a file that is compressed very far needs the pass. */
static bool fits_graph_limit(struct recording *recording, struct error *error)
{
    const struct perf_file *file = &recording->source.perf;

    if (2 * file->entries > graph_limit(recording))
        recording_flow(recording);
    return file->excess == NULL || error_add(error, "%s", file->excess);
}

bool recording_read(struct recording *recording, const char *path, int descriptor, struct error *error)
{
    const struct stack_receiver survey = {.stack = doubled_records_survey, .context = &recording->doubled};

    recording->source.facts.path = path;
    if (!source_read(&recording->source, descriptor, &survey, error))
        return false;
    if (recording->source.perf.entries > FLOW_MAX_RECORDS)
        return error_add(error, "it has more than %u records", FLOW_MAX_RECORDS);

    /* The errata that spoil a record come with a freeze, and a trace has none. */
    const bool is_trace = recording->source.log.sampling.session.method == METHOD_TRACE;

    if (recording->source.facts.raw || !recording->source.facts.has_blocks || is_trace)
        doubled_records_clear(&recording->doubled);
    recording->source.facts.traits = is_trace ? 0 : traits_of_recorded_cpu(&recording->source.facts);
    return fits_graph_limit(recording, error);
}

void recording_free(struct recording *recording)
{
    flow_clear(&recording->flow);
    key_map_clear(&recording->processes);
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

/* Returns how many of the newest entries to pass over. */
static size_t count_spoilt(struct recording *recording, const struct address_space *space,
                           const struct perf_stack *stack)
{
    const bool doubled = is_doubled(&recording->doubled, &recording->graph, space, stack);
    const bool is_wrong = !doubled && has_wrong_source(&recording->graph, space, stack);

    recording->left_out.doubled_records += doubled;
    recording->left_out.wrong_sources += is_wrong;
    return doubled || is_wrong;
}

static const struct address_space *space_of(struct recording *recording, const struct perf_stack *stack)
{
    return process_table_find(&recording->source.processes, stack->pid, stack->time);
}

static bool fell_in_selected_file(const struct recording *recording, const struct address_space *space,
                                  const struct perf_stack *stack)
{
    const struct selection *selection = &recording->source.options.selection;

    if (selection->dsos.count == 0)
        return true;

    const struct object_mapping *mapping = process_table_mapping(&recording->source.processes, space, stack->ip);

    return selects_object(selection, mapping != NULL ? mapping->object : NULL);
}

static void add_to_batch(struct recording *recording, const struct address_space *space, const struct perf_stack *stack)
{
    const size_t first = count_spoilt(recording, space, stack);

    recording->left_out.empty_entries += stack->count - first - batcher_add(&recording->batcher, space, stack, first);
}

/* `choose` adds stacks to the batch. */
static void weigh_all(struct recording *recording, void (*choose)(void *, const struct perf_stack *),
                      struct weighed_receiver receiver)
{
    doubled_records_prepare(&recording->doubled, &recording->graph);
    recording->left_out = (struct omissions){0};
    batcher_start(&recording->batcher, &recording->graph, receiver);
    source_visit(&recording->source, &(struct stack_receiver){.stack = choose, .context = recording}, "reading");
    batcher_finish(&recording->batcher);
}

static void choose_for_visitor(void *context, const struct perf_stack *stack)
{
    struct recording *recording = context;
    const struct address_space *space = space_of(recording, stack);

    if (selects_stack(&recording->source, stack) &&
        (recording->visitor->selects_records || fell_in_selected_file(recording, space, stack)))
        add_to_batch(recording, space, stack);
}

static void show_sample(void *context, const struct weighed_stack *weighed)
{
    struct recording *recording = context;
    const struct perf_stack *stack = &weighed->stack;
    const size_t count = weighed->count;

    for (size_t i = 0; i < count; i++) {
        const struct graph_record *found = &weighed->records[i];

        recording->left_out.impossible_blocks += found->block != NULL && !found->block->is_possible;
        recording->records[i] = (struct flow_record){
            .branch = found->branch,
            .cycles = cycles_of(found->flags),
            .prediction = prediction_of(found->flags),
            .aborted = found->flags & ENTRY_ABORTED,
            .ends_block = found->block != NULL && found->block->is_possible,
        };
    }

    const struct flow_sample sample = {
        .ip = weighed->hit->ip,
        .period = stack->period,
        .weights = weighed->weight.each,
        .repeat = stack->repeat,
        .is_cut = stack->is_cut,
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
    weigh_all(recording, choose_for_visitor, (struct weighed_receiver){.take = show_sample, .context = recording});
}

static void check_graph_limit(struct recording *recording)
{
    if (recording->graph.branches.count + recording->graph.block_count > graph_limit(recording))
        recording->source.perf.excess =
            "it unpacks to more distinct branches than the limit, which with their blocks is 131072 "
            "and two for each byte of the file";
}

static void choose_for_counter(void *context, const struct perf_stack *stack)
{
    struct recording *recording = context;
    const struct address_space *space = space_of(recording, stack);

    if (selects_stack(&recording->source, stack))
        add_to_batch(recording, space, stack);
    check_graph_limit(recording);
}

const struct flow *recording_flow(struct recording *recording)
{
    if (recording->has_flow)
        return &recording->flow;

    struct record_counter counter = {0};

    do {
        key_map_clear(&counter.processes);
        counter = counter_of(&recording->graph);
        weigh_all(recording, choose_for_counter,
                  (struct weighed_receiver){.take = counter_add, .context = &counter, .in_parallel = true});
        check_graph_limit(recording); /* with the blocks of the last stacks */
    } while (!test_files(recording));
    recording->has_flow = true;
    recording->flow = flow_of_counts(&counter, &recording->left_out);
    recording->processes = counter.processes;
    return &recording->flow;
}

void recording_begin_cleaning(struct recording *recording)
{
    if (recording->source.facts.traits & ERRATUM_BJ94)
        fit_find_files(&recording->source);
    doubled_records_find_files(&recording->doubled, &recording->source);
    test_files(recording);
    doubled_records_prepare(&recording->doubled, &recording->graph);
    recording->left_out = (struct omissions){0};
}

struct perf_stack recording_clean_stack(struct recording *recording, const struct perf_stack *stack)
{
    const size_t first = count_spoilt(recording, space_of(recording, stack), stack);
    struct perf_stack clean = *stack;

    clean.entries = recording->entries;
    clean.classes = NULL;
    clean.count = 0;
    for (size_t i = first; i < stack->count; i++) {
        if (!is_dropped_as_empty(&recording->graph, &stack->entries[i]))
            recording->entries[clean.count++] = stack->entries[i];
    }
    recording->left_out.empty_entries += stack->count - first - clean.count;
    return clean;
}

static void show_clean_stack(void *context, const struct perf_stack *stack)
{
    struct recording *recording = context;

    if (!selects_stack(&recording->source, stack) ||
        !fell_in_selected_file(recording, space_of(recording, stack), stack))
        return;

    const struct perf_stack clean = recording_clean_stack(recording, stack);

    recording->receiver->stack(recording->receiver->context, &clean);
}

void recording_visit_stacks(struct recording *recording, const struct stack_receiver *receiver, bool with_progress)
{
    const struct stack_receiver cleaner = {.stack = show_clean_stack, .context = recording};
    struct time_order order = {.file = &recording->source.perf, .receiver = &cleaner};
    const struct stack_receiver sorter = {.stack = time_order_take, .context = &order};

    recording->receiver = receiver;
    recording_begin_cleaning(recording);
    source_visit(&recording->source, recording->source.perf.out_of_order ? &sorter : &cleaner,
                 with_progress ? "reading" : NULL);
    time_order_finish(&order);
}

struct omissions recording_omissions(const struct recording *recording)
{
    return recording->left_out;
}
