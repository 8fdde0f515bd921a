#include "tools/lbrlab/profile/recording.h"

#include <stdlib.h>

#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/profile/counting.h"
#include "tools/lbrlab/profile/stacks.h"
#include "tools/lbrlab/profile/time_order.h"

enum {
    /* A record of a perf.data has at most 64 KiB. */
    MAX_ENTRIES = UINT16_MAX / sizeof(struct perf_entry)
};

struct recording {
    const struct view_options *options;
    struct stack_source source;
    struct flow_graph graph;
    struct omissions left_out; /* by the latest reading */
    struct record_counter counter;
    bool has_flow;
    struct flow flow;
    struct strings notes;
    const struct flow_visitor *visitor;
    const struct stack_receiver *receiver;
    bool is_unresolved; /* the latest reading needed no files */
    struct flow_record records[MAX_ENTRIES];
    struct perf_entry entries[MAX_ENTRIES];
};

static bool uses_named_file(const struct recording *recording, const char *path, struct text *why)
{
    const struct object_store *store = &recording->source.store;

    for (size_t i = 0; i < store->named_count; i++) {
        if (text_equal(store->files[i]->path, path))
            return object_store_uses_file(store, i, why);
    }
    return false;
}

bool recordings_use_named_files(struct recording *const *recordings, size_t count)
{
    const struct view_options *options = recordings[0]->options;

    for (size_t i = 0; i < options->elf_count; i++) {
        char cause[2 * TEXT_LINE_SIZE] = "";
        bool used = false;

        for (size_t j = 0; j < count && !used; j++) {
            struct text why = text_over(cause, sizeof cause);

            used = uses_named_file(recordings[j], options->elf_paths[i], &why);
        }
        if (!used) {
            print_error("%s is not a file that was sampled: %s", options->elf_paths[i], cause);
            return false;
        }
    }
    return true;
}

struct recording *recording_open(const char *path, const struct view_options *options)
{
    struct recording *recording = must_have(calloc(1, sizeof *recording));

    recording->options = options;
    graph_init(&recording->graph, &recording->source, options->raw);
    if (source_open(&recording->source, path, options) &&
        (options->input_count > 1 || recordings_use_named_files(&recording, 1)))
        return recording;
    recording_close(recording);
    return NULL;
}

void recording_close(struct recording *recording)
{
    if (recording == NULL)
        return;
    free(recording->flow.branches);
    free(recording->flow.blocks);
    free(recording->flow.hits);
    graph_clear(&recording->graph);
    source_close(&recording->source);
    strings_clear(&recording->notes);
    free(recording);
}

const struct recording_facts *recording_facts(const struct recording *recording)
{
    return &recording->source.facts;
}

static void read_all(struct recording *recording, const struct stack_receiver *receiver, const char *activity)
{
    struct progress_line progress = progress_begin(activity);

    recording->left_out = (struct omissions){0};
    source_visit(&recording->source, receiver, &progress);
    progress_end(&progress);
}

/* Returns how many of the newest entries to pass over. */
static size_t begin_stack(struct recording *recording, const struct perf_stack *stack,
                          const struct address_space **space)
{
    *space = process_table_find(&recording->source.processes, stack->pid, stack->time);

    const bool doubled = graph_is_doubled(&recording->graph, *space, stack);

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

        const uint64_t start = older_than(stack, i)->to;
        const struct graph_edge *edge = graph_find_edge(&recording->graph, space, entry, start);

        if (edge->block == NULL && start != 0)
            recording->left_out.impossible_blocks++;
        recording->records[count++] = (struct flow_record){edge->branch,
                                                           edge->block,
                                                           cycles_of(entry->flags),
                                                           prediction_of(entry->flags),
                                                           entry->flags & ENTRY_IN_TRANSACTION,
                                                           entry->flags & ENTRY_ABORTED};
    }
    recording->visitor->sample(
        recording->visitor->context,
        &(struct flow_sample){graph_find_hit(&recording->graph, space, stack->ip)->ip, stack->period, stack->pid,
                              recording->source.facts.is_log ? stack->event : 0, count, recording->records});
}

void recording_visit(struct recording *recording, const struct flow_visitor *visitor)
{
    recording->visitor = visitor;
    recording->is_unresolved = false;
    read_all(recording, &(struct stack_receiver){show_sample, recording}, "reading");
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

const struct flow *recording_flow(struct recording *recording)
{
    const struct flow_graph *graph = &recording->graph;
    struct flow *flow = &recording->flow;

    if (recording->has_flow)
        return flow;
    recording->has_flow = true;
    recording->is_unresolved = false;
    recording->counter = (struct record_counter){.graph = &recording->graph, .left_out = &recording->left_out};
    read_all(recording, &(struct stack_receiver){count_sample, recording}, "reading");
    counter_finish(&recording->counter);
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
        flow->cycles += branch->cycles.sums[0] + branch->cycles.sums[1];
    }
    return flow;
}

static void clean_stack(void *context, const struct perf_stack *stack)
{
    struct recording *recording = context;
    struct perf_stack clean = *stack;
    const struct address_space *space;

    clean.entries = recording->entries;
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
    const struct stack_receiver cleaner = {clean_stack, recording};
    struct time_order order = {.receiver = &cleaner};
    const struct stack_receiver sorter = {time_order_take, &order};

    recording->receiver = receiver;
    recording->is_unresolved = true;
    read_all(recording, recording->source.perf.out_of_order ? &sorter : &cleaner, with_progress ? "reading" : NULL);
    time_order_finish(&order);
}

/* Without `has_blocks` no pair of records is expected to make one. */
static uint64_t impossible_blocks(const struct recording *recording)
{
    return recording->source.facts.has_blocks ? recording->left_out.impossible_blocks : 0;
}

static void add_omission(struct text *text, uint64_t count, const char *singular, const char *plural)
{
    if (count > 0)
        text_add(text, "%s%lu %s", text->length > 0 ? ", " : "", count, count == 1 ? singular : plural);
}

const struct strings *recording_notes(struct recording *recording)
{
    const struct omissions *left_out = &recording->left_out;
    char buffer[TEXT_LINE_SIZE];
    struct text omitted = text_over(buffer, sizeof buffer);

    strings_clear(&recording->notes);
    source_add_notes(&recording->source, &recording->notes);
    if (!recording->is_unresolved)
        source_add_file_notes(&recording->source, &recording->notes);
    add_omission(&omitted, left_out->empty_entries, "empty entry", "empty entries");
    add_omission(&omitted, left_out->doubled_records, "doubled record", "doubled records");
    add_omission(&omitted, impossible_blocks(recording), "impossible block", "impossible blocks");
    if (omitted.length > 0 && !recording->graph.raw)
        add_note(&recording->notes, "left out: %s; --raw keeps what perf keeps", buffer);
    return &recording->notes;
}

void recording_print_notes(struct recording *recording)
{
    const struct strings *notes = recording_notes(recording);

    for (size_t i = 0; i < notes->count; i++)
        print_error("%s: %s", recording->source.facts.path, notes->items[i]);
}

json_t *recording_json(struct recording *recording)
{
    const struct recording_facts *facts = &recording->source.facts;
    const struct strings *notes = recording_notes(recording);
    json_t *list = must_have(json_array());

    for (size_t i = 0; i < notes->count; i++)
        json_array_append_new(list, view_json_text(notes->items[i]));
    return must_have(json_pack(
        "{so ss so so sb sb sb sb sb s{so so so} so}", "path", view_json_text(facts->path), "format",
        facts->is_log ? "log" : "perf.data", "event", view_json_text(facts->event[0] != '\0' ? facts->event : NULL),
        "cpu", view_json_text(facts->cpu[0] != '\0' ? facts->cpu : NULL), "synthetic", facts->synthetic, "call_stack",
        facts->call_stack, "has_blocks", facts->has_blocks, "raw", recording->graph.raw, "whole",
        facts->is_log ? recording->source.log.run.damage_count == 0 : recording->source.perf.damage[0] == '\0',
        "left_out", "empty_entries", view_json_count(recording->left_out.empty_entries), "doubled_records",
        view_json_count(recording->left_out.doubled_records), "impossible_blocks",
        view_json_count(impossible_blocks(recording)), "notes", list));
}
