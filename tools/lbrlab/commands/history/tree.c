#include "tools/lbrlab/commands/history/tree.h"

#include <stdlib.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/numbers.h"

struct history_tree history_tree_empty(void)
{
    return (struct history_tree){.nodes = KEY_MAP(struct history_node, offsetof(struct history_node, counts))};
}

bool tree_has_room(const struct history_tree *tree, size_t steps)
{
    return tree->nodes.count + steps <= TREE_MAX_NODES;
}

static void add_counts(struct step_counts *sum, const struct step_counts *counts)
{
    for (size_t i = 0; i < PREDICTION_STATES; i++)
        sum->records[i] += counts->records[i];
    sum->aborts += counts->aborts;
    sum->timed += counts->timed;
    sum->cycles += counts->cycles;
    sum->iterations += counts->iterations;
    sum->open_loops += counts->open_loops;
    sum->timed_iterations += counts->timed_iterations;
    sum->iteration_cycles += counts->iteration_cycles;
}

void tree_add(struct history_tree *tree, struct history_node *root, const struct path *path, size_t depth,
              uint64_t period)
{
    struct history_node *node = root;

    for (size_t i = 0; i < depth; i++) {
        const struct history_node wanted = {.parent = node, .key = path->steps[i].key};

        /* A full tree stays full, so a node has been there for all of its samples or for none. */
        node = tree_has_room(tree, 1) ? key_map_get(&tree->nodes, &wanted, NULL) : key_map_find(&tree->nodes, &wanted);
        if (node == NULL) {
            tree->overflowed = true;
            return;
        }
        if (node->samples++ == 0)
            node->age = tree->nodes.count;
        add_counts(&node->counts, &path->steps[i].counts);
        node->period += period;
        if (i + 1 == path->count) {
            node->own_samples++;
            node->own_period += period;
        }
    }
}

static int compare_lightest_first(const void *left_item, const void *right_item)
{
    const struct history_node *left = *(const struct history_node *const *)left_item;
    const struct history_node *right = *(const struct history_node *const *)right_item;

    if (left->period != right->period)
        return compare_numbers(left->period, right->period);
    return compare_numbers(right->age, left->age);
}

static const struct history_node *root_of(const struct history_node *node)
{
    while (node->parent != NULL)
        node = node->parent;
    return node;
}

void tree_link(struct history_tree *tree, double least_percent)
{
    struct history_node **ranked = key_map_sorted(&tree->nodes, compare_lightest_first);

    for (size_t i = 0; i < tree->nodes.count; i++) {
        struct history_node *node = ranked[i];

        if (percent_of(node->period, root_of(node)->period) >= least_percent) {
            node->next_sibling = node->parent->children;
            node->parent->children = node;
        }
    }
    free(ranked);
}

void tree_clear(struct history_tree *tree)
{
    key_map_clear(&tree->nodes);
    tree->overflowed = false;
}

/* Extends `hash` by a step, and returns the cell of the path so far. */
static size_t next_cell(uint64_t *hash, const struct step_key *key)
{
    *hash = hash_word(hash_word(*hash, (uintptr_t)key->branch), key->loop_length);
    *hash = hash_word(hash_word(*hash, (uintptr_t)key->symbol), (uintptr_t)key->object + key->is_gap);
    return *hash >> (64 - SKETCH_BITS);
}

void sketch_add(struct path_sketch *sketch, const struct history_node *root, const struct path *path, size_t depth,
                uint64_t period)
{
    const double share = percent_of(period, root->period);
    uint64_t hash = hash_word(0, (uintptr_t)root);

    for (size_t i = 0; i < depth; i++)
        sketch->shares[next_cell(&hash, &path->steps[i].key)] += share;
}

size_t sketch_depth(const struct path_sketch *sketch, const struct history_node *root, const struct path *path,
                    size_t depth, double least_percent)
{
    const double allowing_for_rounding = 0.999 * least_percent;
    uint64_t hash = hash_word(0, (uintptr_t)root);
    size_t passed = 0;

    while (passed < depth && sketch->shares[next_cell(&hash, &path->steps[passed].key)] >= allowing_for_rounding)
        passed++;
    return passed;
}
