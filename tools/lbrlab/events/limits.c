/*
 * Keeps a tree within the limits of tree.h. Parsed JSON takes up to a hundred times the room of its text, so a file's
 * values are counted before it is parsed.
 */
#include "tools/lbrlab/events/tree.h"

static const struct {
    size_t most;
    const char *noun;
} limits[] = {
    [SIZE_BYTES] = {MAX_TREE_BYTES, "bytes"},
    [SIZE_VALUES] = {MAX_TREE_VALUES, "JSON values"},
    [SIZE_OBJECTS] = {MAX_TREE_OBJECTS, "events and other JSON objects or arrays"},
    [SIZE_NAMES] = {MAX_TREE_NAMES, "files and folders"},
};

bool tree_grow(struct event_tree *tree, enum tree_size kind, size_t amount, const char *path)
{
    if (tree->is_too_large)
        return false;
    tree->sizes[kind] += amount;
    tree->is_too_large = tree->sizes[kind] > limits[kind].most;
    if (tree->is_too_large)
        tree_add_problem(tree, PROBLEM_FATAL, "%s: this goes past the limit of %zu %s in one tree", path,
                         limits[kind].most, limits[kind].noun);
    return !tree->is_too_large;
}

bool tree_admit_json(struct event_tree *tree, FILE *stream, const char *path)
{
    const off_t start = ftello(stream);
    size_t commas = 0, brackets = 0;
    bool in_string = false;

    for (int byte; !tree->is_too_large && (byte = getc_unlocked(stream)) != EOF;) {
        if (byte == '\\')
            getc_unlocked(stream);
        in_string ^= byte == '"';
        commas += !in_string && byte == ',';
        brackets += !in_string && (byte == '[' || byte == '{');
    }

    const size_t size = (size_t)ftello(stream);

    fseeko(stream, start, SEEK_SET);
    return tree_grow(tree, SIZE_BYTES, size, path) && tree_grow(tree, SIZE_OBJECTS, brackets, path) &&
           tree_grow(tree, SIZE_VALUES, commas + brackets, path);
}
