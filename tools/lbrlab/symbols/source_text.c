#include "tools/lbrlab/symbols/source_text.h"

#include <md5.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/lbrlab/common/safe_text.h"
#include "tools/lbrlab/symbols/cache.h"
#include "tools/lbrlab/symbols/text_file.h"

enum {
    LARGEST_SOURCE = 16 << 20,
    LONGEST_LINE = 160,
};

struct source_file {
    const char *name; /* in the debug information */
    struct strings lines;
    struct timespec modified;
    uint8_t md5[MD5_DIGEST_LENGTH];
};

static bool is_named_like_source(const char *path)
{
    static const char *const endings[] = {
        ".c",   ".h",    ".cc", ".cpp", ".cxx",   ".c++", ".hh",  ".hpp", ".hxx", ".tcc", ".inl",
        ".ipp", ".cppm", ".cu", ".cuh", ".m",     ".mm",  ".s",   ".asm", ".inc", ".rs",  ".go",
        ".d",   ".zig",  ".f",  ".for", ".f90",   ".f95", ".f03", ".f08", ".adb", ".ads", ".pas",
        ".pp",  ".ml",   ".hs", ".nim", ".swift", ".tpp", ".txx", ".ixx", ".h++", ".hip", ".ispc",
        ".def", ".y",    ".yy", ".l",   ".ll",    ".rl",  ".pyx", ".f77", ".f18", ".cr",  ".odin"};
    const char *ending = strrchr(basename(path), '.'), *library = strstr(path, "/include/c++/");

    /* C++'s own headers have no ending. */
    if (ending == NULL)
        return library != NULL && strstr(library, "..") == NULL;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    }
    return false;
}

static void take_line(void *lines, char *line)
{
    char *text = line + strspn(line, " \t");

    text[length_within(text, LONGEST_LINE)] = '\0';
    for (char *tab = text; (tab = strchr(tab, '\t')) != NULL;)
        *tab = ' ';
    strings_add(lines, text);
}

static void read_source(struct source_file *source, const char *symfs)
{
    const char *copy = intern_format("%s%s", symfs, source->name), *path = is_regular_file(copy) ? copy : source->name;
    char digits[MD5_DIGEST_STRING_LENGTH];
    struct stat status;

    if (!is_named_like_source(source->name) || stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size == 0 || status.st_size > LARGEST_SOURCE || MD5File(path, digits) == NULL)
        return;
    for (size_t i = 0; i < sizeof source->md5; i++)
        source->md5[i] = (uint8_t)strtoul((const char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
    source->modified = status.st_mtim;
    read_lines(path, take_line, &source->lines);
}

static bool is_newer(const struct source_file *source, const struct elf_file *binary)
{
    if (binary == NULL)
        return false;
    if (source->modified.tv_sec != binary->modified.tv_sec)
        return source->modified.tv_sec > binary->modified.tv_sec;
    return source->modified.tv_nsec > binary->modified.tv_nsec;
}

/* GNU as writes it backwards. */
static bool has_checksum(const struct source_file *source, const uint8_t *md5)
{
    uint8_t reversed[MD5_DIGEST_LENGTH];

    for (size_t i = 0; i < sizeof reversed; i++)
        reversed[i] = md5[sizeof reversed - 1 - i];
    return memcmp(source->md5, md5, sizeof reversed) == 0 || memcmp(source->md5, reversed, sizeof reversed) == 0;
}

static enum source_version version_of(const struct source_file *source, const struct object_file *object,
                                      struct source_line line)
{
    if (source->lines.count == 0)
        return SOURCE_AS_COMPILED;
    if (line.md5 != NULL)
        return has_checksum(source, line.md5) ? SOURCE_AS_COMPILED : SOURCE_CHANGED;
    return is_newer(source, object->file) || is_newer(source, object->debug_file) ? SOURCE_NEWER : SOURCE_AS_COMPILED;
}

struct source_text source_text(const struct object_file *object, struct source_line line)
{
    static struct key_map files = {.key_size = sizeof(const char *), .item_size = sizeof(struct source_file)};
    bool added;
    struct source_file *source = string_map_get(&files, line.file, &added);

    if (added)
        read_source(source, object->store->symfs);
    return (struct source_text){.text =
                                    line.number <= source->lines.count ? source->lines.items[line.number - 1] : NULL,
                                .version = version_of(source, object, line)};
}
