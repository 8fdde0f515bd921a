/* Finds the files of a tree, and decides which are common and which are a CPU's. */
#include "tools/lbrlab/events/tree.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/lbrlab/common/array.h"

#define MAPFILE "mapfile.csv"

const char *join_path(const char *folder, const char *name)
{
    const size_t length = strlen(folder);
    const char *slash = length == 0 || folder[length - 1] == '/' ? "" : "/";

    return intern_format("%s%s%s", folder, slash, name);
}

bool list_folder(struct strings *names, const char *folder)
{
    struct dirent **found = NULL;
    const int count = scandir(folder, &found, NULL, alphasort);

    if (count < 0)
        return false;
    for (int i = 0; i < count; i++) {
        if (found[i]->d_name[0] != '.')
            strings_add(names, found[i]->d_name);
        free(found[i]);
    }
    free(found);
    return true;
}

/* 0 if there is no such thing. */
static mode_t mode_of(const char *folder, const char *name)
{
    struct stat status;

    return stat(join_path(folder, name), &status) == 0 ? status.st_mode : 0;
}

bool holds_mapfile(const char *folder)
{
    return mode_of(folder, MAPFILE) != 0;
}

/* JSON and a mapfile both start with ASCII. What an editor puts before that, such as a byte-order mark, is dropped. */
static void skip_to_ascii(FILE *stream)
{
    int byte = getc(stream);

    while (byte > '~')
        byte = getc(stream);
    ungetc(byte, stream);
}

FILE *tree_open(struct event_tree *tree, const char *path)
{
    struct stat status;
    const bool exists = stat(path, &status) == 0;

    if (exists && (!S_ISREG(status.st_mode) || status.st_size > MAX_EVENT_FILE_SIZE)) {
        tree_add_problem(tree, PROBLEM_FATAL, "%s: not a plain file of at most %d MiB", path,
                         MAX_EVENT_FILE_SIZE >> 20);
        return NULL;
    }

    FILE *stream = fopen(path, "r");

    if (stream == NULL)
        tree_add_problem(tree, PROBLEM_FATAL, "%s: %s", path, strerror(errno));
    else
        skip_to_ascii(stream);
    return stream;
}

static bool is_json(const char *name)
{
    const char *dot = strrchr(name, '.');

    return dot != NULL && strcmp(dot, ".json") == 0;
}

static bool is_within(const char *path, const char *part)
{
    const size_t length = strlen(part);

    return length == 0 || (strncmp(path, part, length) == 0 && (path[length] == '\0' || path[length] == '/'));
}

static bool is_in_mapfile(const struct event_tree *tree, const char *path)
{
    for (size_t i = 0; i < tree->row_count; i++) {
        if (strcmp(tree->rows[i].path, path) == 0)
            return true;
    }
    return false;
}

static void list_or_add_problem(struct event_tree *tree, struct strings *names, const char *folder)
{
    if (!tree->is_too_large && !list_folder(names, folder))
        tree_add_problem(tree, PROBLEM_FATAL, "%s: %s", folder, strerror(errno));
    if (!tree_grow(tree, SIZE_NAMES, names->count, folder))
        strings_clear(names);
}

/* The index of the set for a folder or a file. It is read the first time. */
static size_t set_for(struct event_tree *tree, const char *name)
{
    name = intern(name);
    for (size_t i = 0; i < tree->set_count; i++) {
        if (tree->sets[i].name == name)
            return i;
    }
    APPEND(tree->sets, tree->set_count, (struct entry_set){.name = name});

    struct entry_set *set = &tree->sets[tree->set_count - 1];
    const char *path = name[0] != '\0' ? join_path(tree->root, name) : tree->root;
    struct strings files = {0};

    if (S_ISDIR(mode_of("", path)))
        list_or_add_problem(tree, &files, path);
    else
        tree_read_events(tree, set, path);
    for (size_t i = 0; i < files.count; i++) {
        if (is_json(files.items[i]))
            tree_read_events(tree, set, join_path(path, files.items[i]));
    }
    strings_clear(&files);
    return tree->set_count - 1;
}

/* Adds the folders below `parent` that hold event files. */
static void find_cpu_folders(struct strings *found, struct event_tree *tree, const char *parent, unsigned depth)
{
    struct strings names = {0};
    bool has_events = false;

    list_or_add_problem(tree, &names, join_path(tree->root, parent));
    for (size_t i = 0; i < names.count; i++) {
        const char *child = join_path(parent, names.items[i]);

        if (!S_ISDIR(mode_of(tree->root, child)))
            has_events |= is_json(child);
        else if (depth < MAX_FOLDER_DEPTH)
            find_cpu_folders(found, tree, child, depth + 1);
    }
    if (has_events && depth > 0)
        strings_add(found, parent);
    strings_clear(&names);
}

static bool has_arm_name(const char *name)
{
    return text_starts_with(name, "armv") || strstr(name, "recommended") != NULL ||
           strstr(name, "common-and-microarch") != NULL;
}

static bool is_common_file(const char *name)
{
    return is_json(name) &&
           (has_arm_name(name) || strstr(name, "common") != NULL || strstr(name, "architectural") != NULL);
}

static void read_rows(struct event_tree *tree, const char *part)
{
    for (size_t i = 0; i < tree->row_count; i++) {
        struct map_row *row = &tree->rows[i];

        if (!is_within(row->path, part))
            continue;
        if (mode_of(tree->root, row->path) == 0) {
            tree_add_problem(tree, PROBLEM_OMISSION, "%s/" MAPFILE ":%u: dangling reference: there is no '%s'",
                             tree->root, row->line, row->path);
            continue;
        }
        row->set = set_for(tree, row->path);
        tree->sets[row->set].is_for_intel |= row->match_count != 0;
    }
}

/* Intel's mapfile names files, and its folders hold much else. */
static bool names_files(const struct event_tree *tree)
{
    return tree->row_count != 0 && is_json(tree->rows[0].path);
}

static void read_folder(struct event_tree *tree, const char *part)
{
    struct strings names = {0};
    struct strings folders = {0};

    list_or_add_problem(tree, &names, tree->root);
    if (!names_files(tree) && part[0] == '\0')
        find_cpu_folders(&folders, tree, "", 0);
    tree->is_lone_folder = !tree->has_mapfile && folders.count == 0;
    for (size_t i = 0; i < names.count; i++)
        tree->is_lone_folder &= !is_common_file(names.items[i]);
    for (size_t i = 0; i < names.count && !tree->is_lone_folder; i++) {
        if (!is_json(names.items[i]) || is_in_mapfile(tree, names.items[i]))
            continue;
        if (tree->row_count == 0 && has_arm_name(names.items[i]))
            tree->architecture = ARCHITECTURE_ARM;
        tree_read_events(tree, &tree->common, join_path(tree->root, names.items[i]));
    }
    read_rows(tree, part);
    for (size_t i = 0; i < folders.count; i++) {
        /* A folder called sys holds events of the system's other PMUs, which perf finds without the mapfile. */
        if (tree->has_mapfile && !is_in_mapfile(tree, folders.items[i]) &&
            !text_equal(basename(folders.items[i]), "sys"))
            tree_add_problem(tree, PROBLEM_OMISSION, "%s/%s: no row of " MAPFILE " names this folder", tree->root,
                             folders.items[i]);
        set_for(tree, folders.items[i]);
    }
    strings_clear(&folders);
    strings_clear(&names);
}

static void start_at(struct event_tree *tree, const char *root, size_t length)
{
    while (length > 1 && root[length - 1] == '/')
        length--;
    *tree = (struct event_tree){
        .root = intern_format("%.*s", (int)length, root),
        .standard = must_have(json_object()),
        .kept = must_have(json_array()),
    };
    tree->has_mapfile = holds_mapfile(tree->root);
    if (tree->has_mapfile)
        tree_read_mapfile(tree, join_path(tree->root, MAPFILE));
}

/* Reads `path` as a part of the tree around it, if a mapfile further up leads there. */
static bool read_as_part(struct event_tree *tree, const char *path)
{
    char full[PATH_MAX];
    bool found = false;
    char *slash = realpath(path, full) != NULL ? strrchr(full, '/') : NULL;

    for (unsigned up = 0; up < MAX_FOLDER_DEPTH && slash != NULL && slash != full && !found; up++) {
        struct event_tree outer;

        start_at(&outer, full, (size_t)(slash - full));
        for (size_t i = 0; i < outer.row_count; i++)
            found |= is_within(outer.rows[i].path, slash + 1);
        tree_free(found ? tree : &outer);
        if (found) {
            *tree = outer;
            read_folder(tree, slash + 1);
        }
        slash = memrchr(full, '/', (size_t)(slash - full));
    }
    return found;
}

static void read_lone_file(struct event_tree *tree)
{
    const char *name = basename(tree->root);

    tree->is_lone_folder = !is_common_file(name);
    if (has_arm_name(name))
        tree->architecture = ARCHITECTURE_ARM;
    if (!tree->is_lone_folder)
        tree_read_events(tree, &tree->common, tree->root);
}

bool tree_read(struct event_tree *tree, const char *path, struct error *error)
{
    struct stat status;

    *tree = (struct event_tree){0};
    if (stat(path, &status) != 0)
        return error_add(error, "%s: %s", path, strerror(errno));
    start_at(tree, path, strlen(path));
    if (tree->has_mapfile || !read_as_part(tree, path)) {
        if (S_ISDIR(status.st_mode))
            read_folder(tree, "");
        else
            read_lone_file(tree);
    }
    if (tree->is_lone_folder)
        set_for(tree, "");
    if (tree->file_count == 0 && !tree->has_mapfile && tree->problems[PROBLEM_FATAL].count == 0)
        return error_add(error, "%s: holds no " MAPFILE " and no .json files", path);
    return true;
}

void tree_free(struct event_tree *tree)
{
    for (size_t i = 0; i < tree->set_count; i++)
        free(tree->sets[i].entries);
    for (size_t i = 0; i < tree->row_count; i++)
        free(tree->rows[i].matches);
    for (size_t i = 0; i < SEVERITY_COUNT; i++)
        strings_clear(&tree->problems[i]);
    json_decref(tree->standard);
    json_decref(tree->kept);
    free(tree->common.entries);
    free(tree->sets);
    free(tree->rows);
}
