/* Trees are flat arrays in the text's order, since JSON readers limit nesting. */
#include "tools/lbrlab/commands/history/history.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/common/memory.h"

static json_t *mean_to_json(uint64_t sum, uint64_t count)
{
    return count > 0 ? json_real((double)sum / (double)count) : json_null();
}

static json_t *loop_to_json(const struct history_node *node)
{
    const struct step_counts *counts = &node->counts;

    if (node->key.loop_length == 0)
        return json_null();
    return json_pack("{so so so so}", "branches", view_json_count(node->key.loop_length), "iterations",
                     mean_to_json(counts->iterations, node->samples), "open_samples",
                     view_json_count(counts->open_loops), "cycles",
                     mean_to_json(counts->iteration_cycles, counts->timed_iterations));
}

static json_t *branch_to_json(const struct history_node *node)
{
    const struct flow_branch *branch = node->key.branch;
    const uint64_t *records = node->counts.records;
    const uint64_t flagged = records[PREDICTED] + records[MISPREDICTED];

    return json_pack("{so so ss so so so so so}", "from", view_json_place(&branch->from), "to",
                     view_json_place(&branch->to), "class", lbrlab_class_name(branch->branch_class), "records",
                     view_json_count(flagged + records[PREDICTION_UNKNOWN]), "predicted_percent",
                     view_json_percent(records[PREDICTED], flagged), "cycles",
                     mean_to_json(node->counts.cycles, node->counts.timed), "aborts",
                     view_json_count(node->counts.aborts), "loop", loop_to_json(node));
}

static json_t *frame_to_json(const struct history_node *node, uint64_t whole)
{
    const struct step_key *key = &node->key;

    return json_pack("{so so so so}", "symbol", view_json_text(key->symbol != NULL ? symbol_name(key->symbol) : NULL),
                     "object", view_json_text(key->object != NULL ? object_path(key->object) : NULL), "self_samples",
                     view_json_count(node->own_samples), "self_percent", view_json_percent(node->own_period, whole));
}

static json_t *add_children(json_t *nodes, const struct history_node *parent, size_t depth, uint64_t whole)
{
    const size_t parent_index = json_array_size(nodes) - 1;

    for (const struct history_node *node = parent->children; node != NULL; node = node->next_sibling) {
        json_t *item =
            must_have(json_pack("{so so so so}", "depth", view_json_count(depth), "parent",
                                depth > 0 ? view_json_count(parent_index) : json_null(), "samples",
                                view_json_count(node->samples), "percent", view_json_percent(node->period, whole)));

        json_object_update_new(item,
                               must_have(node->key.branch != NULL ? branch_to_json(node) : frame_to_json(node, whole)));
        json_array_append_new(nodes, item);
        add_children(nodes, node, depth + 1, whole);
    }
    return nodes;
}

json_t *history_to_json(const struct history *history)
{
    json_t *items = must_have(json_array());

    if (history->of_calls) {
        if (history->shown_count > 0)
            add_children(items, &history->ranking[0]->node, 0, history->period);
        return must_have(json_pack("{so sb}", "calls", items, "complete", !history->tree.overflowed));
    }
    for (size_t i = 0; i < history->shown_count; i++) {
        const struct history_root *root = history->ranking[i];

        json_array_append_new(
            items, must_have(json_pack("{so so so so}", "place", view_json_place(&root->place), "samples",
                                       view_json_count(root->node.samples), "percent",
                                       view_json_percent(root->node.period, history->period), "branches",
                                       add_children(must_have(json_array()), &root->node, 0, root->node.period))));
    }
    return must_have(json_pack("{so so sb}", "places", items, "places_not_shown",
                               view_json_count(history->root_count - history->shown_count), "complete",
                               !history->tree.overflowed));
}
