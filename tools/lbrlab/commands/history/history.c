#include "tools/lbrlab/commands/history/history.h"

#include <stdlib.h>

#include "tools/lbrlab/common/array.h"

enum pass {
    PASS_EVERYTHING, /* counts the roots, and keeps every path while the tree has room */
    /* Only if it had none: */
    PASS_SKETCH,      /* estimates the share of each path */
    PASS_HEAVY_PATHS, /* keeps those that may be heavy enough to be shown */
};

/* Saves looking up a line for every sample. */
struct sampled_place {
    const struct object_file *object;
    uint64_t address;
    struct history_root *root; /* NULL if --symbol leaves it out */
};

struct history_reader {
    struct history *history;
    const struct history_limits *limits;
    enum pass pass;
    struct key_map places;
    struct path_sketch *sketch;
    struct path path;
};

static struct history_root *root_at(struct history_reader *reader, const struct place *place)
{
    const struct source_line line = object_line(place->object, place->address);
    const struct history_root_key key = {
        .object = place->object,
        .symbol = place->symbol,
        .file = line.file != NULL ? intern(line.file) : NULL,
        .inlined = line.inlined,
        .line_or_address = line.file != NULL ? line.number : place->address,
    };
    bool added;
    struct history_root *root = key_map_get(&reader->history->roots, &key, &added);

    if (added || place->address < root->place.address)
        root->place = *place;
    return root;
}

bool take_calls(struct path *path, const struct flow_sample *sample, const struct history_limits *limits)
{
    bool wanted = limits->symbol == NULL;

    path_of_calls(path, sample, is_truncated(&limits->truncation, sample));
    for (size_t i = 0; i < path->count && !wanted; i++)
        wanted = symbol_is_named(path->steps[i].key.symbol, limits->symbol);
    return wanted;
}

/* Returns the sample's root, or NULL to pass over it. */
static struct history_root *choose_root(struct history_reader *reader, const struct flow_sample *sample)
{
    const char *symbol = reader->limits->symbol;
    bool added;

    if (reader->history->of_calls)
        return take_calls(&reader->path, sample, reader->limits)
                   ? key_map_get(&reader->history->roots, &(struct history_root_key){0}, NULL)
                   : NULL;

    struct sampled_place *place = key_map_get(
        &reader->places, &(struct sampled_place){.object = sample->ip.object, .address = sample->ip.address}, &added);

    if (added && (symbol == NULL || symbol_is_named(sample->ip.symbol, symbol)))
        place->root = root_at(reader, &sample->ip);
    return place->root;
}

static void take_sample(void *context, const struct flow_sample *sample)
{
    struct history_reader *reader = context;
    struct history *history = reader->history;
    struct history_root *root = choose_root(reader, sample);
    const struct path *path = &reader->path;

    if (reader->pass == PASS_EVERYTHING) {
        history->samples++;
        history->period += sample->period;
        if (root != NULL) {
            root->node.samples++;
            root->node.period += sample->period;
        }
    }
    if (root == NULL || (reader->pass == PASS_EVERYTHING ? history->tree.overflowed : !root->shown))
        return;
    if (!history->of_calls)
        path_of_branches(&reader->path, sample);

    size_t depth = path->count < reader->limits->depth ? path->count : reader->limits->depth;

    if (reader->pass == PASS_HEAVY_PATHS)
        depth = sketch_depth(reader->sketch, &root->node, path, depth, reader->limits->least_percent);
    if (reader->pass == PASS_SKETCH)
        sketch_add(reader->sketch, &root->node, path, depth, sample->period);
    else
        tree_add(&history->tree, &root->node, path, depth, sample->period);
}

static int compare_roots(const void *left_item, const void *right_item)
{
    const struct history_root *left = *(const struct history_root *const *)left_item;
    const struct history_root *right = *(const struct history_root *const *)right_item;

    if (left->node.period != right->node.period)
        return compare_numbers(right->node.period, left->node.period);
    return place_compare(&left->place, &right->place);
}

static void rank_roots(struct history *history, size_t top)
{
    history->ranking = key_map_sorted(&history->roots, compare_roots);
    history->root_count = history->roots.count;
    history->shown_count = history->root_count < top ? history->root_count : top;
    for (size_t i = 0; i < history->shown_count; i++)
        history->ranking[i]->shown = true;
}

static void read_in_pass(struct recording *recording, struct history_reader *reader, enum pass pass)
{
    reader->pass = pass;
    recording_visit(recording, &(struct flow_visitor){.sample = take_sample, .context = reader});
}

struct history read_history(struct recording *recording, const struct history_limits *limits)
{
    struct history history = {
        .of_calls = recording_facts(recording)->call_stack,
        .roots = KEY_MAP(struct history_root, sizeof(struct history_root_key)),
        .tree = history_tree_empty(),
    };
    struct history_reader reader = {
        .history = &history,
        .limits = limits,
        .places = KEY_MAP(struct sampled_place, offsetof(struct sampled_place, root)),
    };

    read_in_pass(recording, &reader, PASS_EVERYTHING);
    rank_roots(&history, limits->top);
    if (history.tree.overflowed) {
        tree_clear(&history.tree);
        reader.sketch = allocate(1, sizeof *reader.sketch);
        read_in_pass(recording, &reader, PASS_SKETCH);
        read_in_pass(recording, &reader, PASS_HEAVY_PATHS);
        free(reader.sketch);
    }
    tree_link(&history.tree, limits->least_percent);
    key_map_clear(&reader.places);
    return history;
}

void history_clear(struct history *history)
{
    free(history->ranking);
    key_map_clear(&history->roots);
    tree_clear(&history->tree);
}
