#include <stdio.h>
#include <sys/param.h>

#include "tools/lbrlab/commands/history/history.h"

struct folded_stacks {
    const struct history_limits *limits;
    struct history_tree tree;
    struct history_node root;
    struct path path;
};

static void print_frames(const struct history_node *node)
{
    if (node->parent->parent != NULL) {
        print_frames(node->parent);
        putchar(';');
    }
    for (const char *next = frame_name(&node->key); *next != '\0'; next++)
        putchar(*next == ';' ? ':' : *next);
}

/* Flame graph tools add equal lines up, so a full tree can be printed and started again. */
static void flush(struct folded_stacks *stacks)
{
    for (size_t i = 0; i < stacks->tree.nodes.count; i++) {
        const struct history_node *node = key_map_item(&stacks->tree.nodes, i);

        if (node->own_samples > 0) {
            print_frames(node);
            printf(" %lu\n", node->own_period);
        }
    }
    tree_clear(&stacks->tree);
}

static void take_sample(void *context, const struct flow_sample *sample)
{
    struct folded_stacks *stacks = context;
    struct path *path = &stacks->path;

    if (!take_calls(path, sample, stacks->limits))
        return;
    path->count = MIN(path->count, stacks->limits->depth);
    if (!tree_has_room(&stacks->tree, path->count))
        flush(stacks);
    stacks->root.samples++;
    tree_add(&stacks->tree, &stacks->root, path, path->count, sample->period);
}

uint64_t print_folded(struct recording *recording, const struct history_limits *limits)
{
    struct folded_stacks stacks = {.limits = limits, .tree = history_tree_empty()};

    recording_visit(recording, &(struct flow_visitor){.sample = take_sample, .context = &stacks});
    flush(&stacks);
    return stacks.root.samples;
}
