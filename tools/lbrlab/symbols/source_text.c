#include "tools/lbrlab/symbols/source_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/lbrlab/common/safe_text.h"
#include "tools/lbrlab/common/strings.h"

enum {
    LARGEST_SOURCE = 16 << 20,
    LONGEST_LINE = 160,
};

struct source_file {
    char *path;
    struct strings lines;
};

struct source_cache source_cache_empty(void)
{
    return (struct source_cache){.files = STRING_MAP(struct source_file)};
}

static bool is_source(const char *path)
{
    static const char *const endings[] = {".c", ".h",   ".cc",  ".cpp", ".cxx", ".hh", ".hpp", ".hxx", ".tcc", ".inl",
                                          ".s", ".asm", ".inc", ".rs",  ".go",  ".d",  ".zig", ".f",   ".f90"};
    const char *ending = strrchr(path, '.');
    struct stat status;

    for (size_t i = 0; ending != NULL && i < COUNT_OF(endings); i++) {
        if (strcasecmp(ending, endings[i]) == 0)
            return stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 &&
                   status.st_size <= LARGEST_SOURCE;
    }
    return false;
}

static const char *tidy(char *line)
{
    char *text = line + strspn(line, " \t");

    text[strcspn(text, "\r\n")] = '\0';
    text[length_within(text, LONGEST_LINE)] = '\0';
    for (char *tab = text; (tab = strchr(tab, '\t')) != NULL;)
        *tab = ' ';
    return text;
}

static void read_source(struct source_file *source)
{
    FILE *file = is_source(source->path) ? fopen(source->path, "r") : NULL;
    char *line = NULL;
    size_t capacity = 0;

    if (file == NULL)
        return;
    while (getline(&line, &capacity, file) >= 0)
        strings_add(&source->lines, tidy(line));
    free(line);
    fclose(file);
}

const char *source_text(struct source_cache *cache, const struct source_line *line)
{
    bool added;

    if (line->file == NULL || line->number == 0)
        return NULL;

    struct source_file *source = key_map_get(&cache->files, line->file, &added);

    if (added)
        read_source(source);
    return line->number <= source->lines.count ? source->lines.items[line->number - 1] : NULL;
}

void source_cache_clear(struct source_cache *cache)
{
    for (size_t i = 0; i < cache->files.count; i++)
        strings_clear(&((struct source_file *)key_map_item(&cache->files, i))->lines);
    key_map_clear(&cache->files);
}
