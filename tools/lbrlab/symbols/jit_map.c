#include "tools/lbrlab/symbols/jit_map.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/symbols/text_file.h"

struct jit_function {
    uint64_t start, size;
    size_t line; /* also the index of its name */
};

struct jit_map {
    struct strings *names;
    struct jit_function *functions;
    size_t count;
};

const char *jit_map_of(const struct object_store *store, uint32_t pid)
{
    char *path = format_string("%s/tmp/perf-%u.map", store->symfs, pid);
    struct stat status;
    /* Anybody can put a file in this machine's /tmp. */
    const bool is_trusted = stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
                            (store->symfs[0] != '\0' || status.st_uid == 0 || status.st_uid == geteuid());
    const char *found = is_trusted ? intern(path + strlen(store->symfs)) : NULL;

    free(path);
    return found;
}

/* "START SIZE NAME", in hexadecimal. The name may have spaces. */
static void take_line(void *context, char *line)
{
    struct jit_map *map = context;
    const uint64_t start = strtoull(line, &line, 16), size = strtoull(line, &line, 16);
    const char *name = line + strspn(line, " \t");

    if (size == 0 || name == line || name[0] == '\0')
        return;
    APPEND(map->functions, map->count, (struct jit_function){.start = start, .size = size, .line = map->names->count});
    strings_add(map->names, name);
}

static int compare_functions(const void *left_item, const void *right_item)
{
    const struct jit_function *left = left_item, *right = right_item;

    return left->start != right->start ? compare_numbers(left->start, right->start)
                                       : compare_numbers(left->line, right->line);
}

/* Returns how many functions gave way to one of another name. */
static size_t drop_overwritten(struct jit_map *map)
{
    size_t kept = 0, renamed = 0;

    sort_array(map->functions, map->count, sizeof *map->functions, compare_functions);
    for (const struct jit_function *next = map->functions; next != NULL && next < map->functions + map->count; next++) {
        struct jit_function *last = kept > 0 ? &map->functions[kept - 1] : NULL;

        if (last == NULL || next->start - last->start >= last->size) {
            map->functions[kept++] = *next;
            continue;
        }
        renamed += !text_equal(map->names->items[last->line], map->names->items[next->line]);
        if (next->line > last->line)
            *last = *next;
    }
    map->count = kept;
    return renamed;
}

void object_read_jit_map(struct object_file *object)
{
    struct jit_map map = {.names = &object->symbols.own_names};
    const char *path = intern_format("%s%s", object->store->symfs, object->path);

    read_lines(path, take_line, &map);

    const size_t renamed = drop_overwritten(&map);

    if (renamed > 0)
        object->warning = intern_format(
            "%s lists functions that later ones overwrote (%zu); their records bear the later name", path, renamed);
    for (size_t i = 0; i < map.count; i++)
        symbol_table_add(&object->symbols, (struct symbol_candidate){.start = map.functions[i].start,
                                                                     .size = map.functions[i].size,
                                                                     .name = map.names->items[map.functions[i].line]});
    free(map.functions);
}
