/* Trees are flat arrays in the text's order, since JSON readers limit nesting. */
#include "tools/lbrlab/commands/history/history.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/terminal/print_json.h"

static json_t *loop_json(const struct history_node *node)
{
    if (node->key.loop_length == 0)
        return json_null();

    const struct step_counts *counts = &node->counts;
    json_t *object = json_object();

    json_put(object, "branches", json_count(node->key.loop_length));
    json_put(object, "iterations", json_ratio(counts->iterations, node->samples));
    json_put(object, "open_samples", json_count(counts->open_loops));
    json_put(object, "cycles", json_ratio(counts->iteration_cycles, counts->timed_iterations));
    return object;
}

static void put_branch(json_t *object, const struct history_node *node)
{
    const struct flow_branch *branch = node->key.branch;
    const struct step_counts *counts = &node->counts;

    json_put(object, "from", place_json(&branch->from));
    json_put(object, "to", place_json(&branch->to));
    json_put(object, "class", json_text(lbrlab_class_name(branch->branch_class)));
    json_put(object, "records", json_count(total_count(counts->records)));
    json_put(object, "predicted_percent", json_percent(counts->records[PREDICTED], flagged_count(counts->records)));
    json_put(object, "cycles", json_ratio(counts->cycles, counts->timed));
    json_put(object, "aborts", json_count(counts->aborts));
    json_put(object, "loop", loop_json(node));
}

static void put_frame(json_t *object, const struct history_node *node, uint64_t whole)
{
    const struct step_key *key = &node->key;

    json_put(object, "symbol", json_text(key->symbol != NULL ? symbol_name(key->symbol) : NULL));
    json_put(object, "object", json_text(key->object != NULL ? object_path(key->object) : NULL));
    json_put(object, "truncated", json_boolean(key->is_gap));
    json_put(object, "self_samples", json_count(node->own_samples));
    json_put(object, "self_percent", json_percent(node->own_period, whole));
}

static json_t *add_children(json_t *nodes, const struct history_node *parent, size_t depth, uint64_t whole)
{
    const size_t parent_index = json_array_size(nodes) - 1;

    for (const struct history_node *node = parent->children; node != NULL; node = node->next_sibling) {
        json_t *object = json_object();

        json_put(object, "depth", json_count(depth));
        json_put(object, "parent", depth > 0 ? json_count(parent_index) : json_null());
        json_put(object, "samples", json_count(node->samples));
        json_put(object, "percent", json_percent(node->period, whole));
        if (node->key.branch != NULL)
            put_branch(object, node);
        else
            put_frame(object, node, whole);
        json_append(nodes, object);
        add_children(nodes, node, depth + 1, whole);
    }
    return nodes;
}

static json_t *root_json(const struct history *history, const struct history_root *root)
{
    json_t *object = json_object();

    json_put(object, "place", place_json(&root->place));
    json_put(object, "samples", json_count(root->node.samples));
    json_put(object, "percent", json_percent(root->node.period, history->period));
    json_put(object, "branches", add_children(json_array(), &root->node, 0, root->node.period));
    return object;
}

void print_history_json(const struct history *history, const struct recording *recording)
{
    json_t *document = json_object(), *items = json_array();

    json_put(document, "input", input_json(recording, NOTES_WITH_FILES));
    if (history->of_calls) {
        json_put(document, "calls", add_children(items, &history->ranking[0]->node, 0, history->period));
    } else {
        for (size_t i = 0; i < history->shown_count; i++)
            json_append(items, root_json(history, history->ranking[i]));
        json_put(document, "places", items);
        json_put(document, "places_not_shown", json_count(history->root_count - history->shown_count));
    }
    json_put(document, "complete", json_boolean(!history->tree.overflowed));
    print_json(document);
}
