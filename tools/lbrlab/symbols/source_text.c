#include "tools/lbrlab/symbols/source_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/strings.h"

enum {
    LARGEST_SOURCE = 16 << 20,
    LONGEST_LINE = 160,
};

struct source_file {
    const char *path;
    struct strings lines;
};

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
    size_t length = strcspn(text, "\r\n");

    if (length > LONGEST_LINE) {
        for (length = LONGEST_LINE; length > 0 && (text[length] & 0xc0) == 0x80;)
            length--;
    }
    text[length] = '\0';
    for (char *tab = text; (tab = strchr(tab, '\t')) != NULL;)
        *tab = ' ';
    return text;
}

static struct source_file read_source(const char *path)
{
    struct source_file source = {.path = path};
    FILE *file = is_source(path) ? fopen(path, "r") : NULL;
    char *line = NULL;
    size_t capacity = 0;

    if (file == NULL)
        return source;
    while (getline(&line, &capacity, file) >= 0)
        strings_add(&source.lines, tidy(line));
    free(line);
    fclose(file);
    return source;
}

const char *source_text(struct source_cache *cache, const struct source_line *line)
{
    size_t index = 0;

    if (line->file == NULL || line->number == 0)
        return NULL;
    while (index < cache->count && !text_equal(cache->files[index].path, line->file))
        index++;
    if (index == cache->count) {
        cache->files = grow_for_one_more(cache->files, cache->count, sizeof *cache->files);
        cache->files[cache->count++] = read_source(line->file);
    }

    const struct strings *lines = &cache->files[index].lines;

    return line->number <= lines->count ? lines->items[line->number - 1] : NULL;
}

void source_cache_clear(struct source_cache *cache)
{
    for (size_t i = 0; i < cache->count; i++)
        strings_clear(&cache->files[i].lines);
    free(cache->files);
    *cache = (struct source_cache){0};
}
