#include "tools/lbrlab/symbols/search.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/lbrlab/common/memory.h"

enum {
    ID_TEXT_SIZE = 2 * sizeof(struct build_id) + 1,
    /* One odd record proves nothing, and a wrong file fails most. */
    FEWEST_MISFITS = 2,
    TOLERATED_ONE_IN = 4,
    MESSAGE_SIZE = PATH_MAX + TEXT_LINE_SIZE,
};

struct file_search {
    struct object_file *object;
    const char *root;
    char id[ID_TEXT_SIZE];
    uint32_t debug_crc;
    char refusal[MESSAGE_SIZE]; /* the first */
};

bool file_matches_object(const struct elf_file *file, const struct object_file *object)
{
    if (object->kind == OBJECT_MEMORY)
        return false;
    if (build_id_is_set(&object->build_id))
        return build_id_equal(&file->build_id, &object->build_id);
    if (object->kind == OBJECT_BENCHMARK)
        return !build_id_is_set(&file->build_id) && file->memory_size == object->memory_size;
    if (object->kind == OBJECT_KERNEL)
        return text_starts_with(basename(file->path), "vmlinux");
    return text_equal(basename(file->path), basename(object->path));
}

static const struct elf_file *keep(struct object_store *store, struct elf_file *file)
{
    store->files = grow_for_one_more(store->files, store->file_count, sizeof(struct elf_file *));
    store->files[store->file_count++] = file;
    return file;
}

static void refuse(struct file_search *search, const char *path, const struct elf_file *file, const char *cause)
{
    if (search->refusal[0] != '\0')
        return;

    struct text text = text_over(search->refusal, sizeof search->refusal);

    text_add(&text, "%s is not used: ", path);
    if (file == NULL) {
        text_add(&text, "%s", cause);
    } else if (file->code_count == 0) {
        text_add(&text, "it has no code");
    } else if (search->id[0] == '\0') {
        text_add(&text, "it is not the file that was sampled");
    } else if (build_id_is_set(&file->build_id)) {
        text_add(&text, "it has build id ");
        build_id_add(&text, &file->build_id);
        text_add(&text, ", but the recording has %s", search->id);
    } else {
        text_add(&text, "it has no build id, but the recording has %s", search->id);
    }
}

static void try_file(struct file_search *search, const char *format, ...) PRINTF_LIKE(2, 3);

static void try_file(struct file_search *search, const char *format, ...)
{
    struct object_file *object = search->object;
    char path[PATH_MAX], cause[TEXT_LINE_SIZE];
    struct text name = text_over(path, sizeof path), error = text_over(cause, sizeof cause);
    va_list arguments;

    va_start(arguments, format);
    text_add_list(&name, format, arguments);
    va_end(arguments);
    if (object->file != NULL || access(path, F_OK) != 0)
        return;

    struct elf_file *file = elf_file_open(path, &error);

    if (file != NULL && file->code_count > 0 && file_matches_object(file, object)) {
        object->file = keep(object->store, file);
        return;
    }
    refuse(search, path, file, cause);
    elf_file_close(file);
}

/* The built-in benchmarks lie beside this program, as built or as installed. */
static void try_benchmark_folders(struct file_search *search)
{
    const char *name = object_name(search->object);
    const char *suffix = strchr(name, '.') != NULL ? "" : ".elf";
    char *program = realpath("/proc/self/exe", NULL);

    try_file(search, "%s/%s", search->root[0] != '\0' ? search->root : ".", name);
    if (program == NULL)
        return;
    *strrchr(program, '/') = '\0';
    try_file(search, "%s/bench/%s%s", program, name, suffix);
    try_file(search, "%s/../share/lbrlab/bench/%s%s", program, name, suffix);
    free(program);
}

/* Several versions may be named that have no build id: then one with the right name is the best. */
static void try_named_files(struct object_file *object)
{
    for (size_t i = 0; i < object->store->named_count; i++) {
        const struct elf_file *file = object->store->files[i];

        if (file->code_count == 0 || !file_matches_object(file, object))
            continue;
        if (object->file == NULL || (text_equal(basename(file->path), object_name(object)) &&
                                     !text_equal(basename(object->file->path), object_name(object))))
            object->file = file;
    }
}

static void find_main_file(struct file_search *search)
{
    const struct object_file *object = search->object;
    const char *home = getenv("HOME");

    try_named_files(search->object);
    if (object->kind == OBJECT_BENCHMARK)
        try_benchmark_folders(search);
    else if (object->path[0] == '/')
        try_file(search, "%s%s", search->root, object->path);
    if (object->kind == OBJECT_KERNEL && search->root[0] != '\0')
        try_file(search, "%s/vmlinux", search->root);
    if (search->id[0] == '\0')
        return;
    if (object->kind == OBJECT_KERNEL)
        try_file(search, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", search->root, search->id, search->id + 2);
    /* Where perf record keeps a copy of each file. */
    if (home != NULL && search->root[0] == '\0')
        try_file(search, "%s/.debug/.build-id/%.2s/%s/%s", home, search->id, search->id + 2,
                 text_equal(object->path, "[vdso]") ? "vdso" : "elf");
}

static uint32_t debug_link_crc(const uint8_t *bytes, size_t size)
{
    uint32_t table[256], crc = UINT32_MAX;

    for (uint32_t i = 0; i < COUNT_OF(table); i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    for (size_t i = 0; i < size; i++)
        crc = crc >> 8 ^ table[(crc ^ bytes[i]) & 0xff];
    return ~crc;
}

static bool has_section(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;

    return elf_file_section(file, name, &header) != NULL;
}

static bool has_debug_information(const struct elf_file *file)
{
    return has_section(file, ".debug_info") || has_section(file, ".zdebug_info");
}

static bool is_debug_file_of(const struct file_search *search, const struct elf_file *file)
{
    const struct elf_file *stripped = search->object->file;

    if (!has_debug_information(file) && (!has_section(file, ".symtab") || has_section(stripped, ".symtab")))
        return false;
    if (build_id_is_set(&stripped->build_id))
        return build_id_equal(&file->build_id, &stripped->build_id);
    return debug_link_crc(file->bytes, file->size) == search->debug_crc;
}

static void try_debug_file(struct file_search *search, const char *format, ...) PRINTF_LIKE(2, 3);

static void try_debug_file(struct file_search *search, const char *format, ...)
{
    char path[PATH_MAX], cause[TEXT_LINE_SIZE];
    struct text name = text_over(path, sizeof path), error = text_over(cause, sizeof cause);
    va_list arguments;

    va_start(arguments, format);
    text_add_list(&name, format, arguments);
    va_end(arguments);

    struct elf_file *file = search->object->debug_file == NULL ? elf_file_open(path, &error) : NULL;

    if (file != NULL && is_debug_file_of(search, file))
        search->object->debug_file = keep(search->object->store, file);
    else
        elf_file_close(file);
}

static int folder_length(const char *path)
{
    return (int)(basename(path) - path);
}

static void find_debug_file(struct file_search *search)
{
    struct object_file *object = search->object;
    const char *link = dwelf_elf_gnu_debuglink(object->file->elf, &search->debug_crc);
    const char *path = object->file->path;
    struct text id = text_over(search->id, sizeof search->id);

    for (size_t i = 0; i < object->store->named_count && object->debug_file == NULL; i++) {
        if (is_debug_file_of(search, object->store->files[i]))
            object->debug_file = object->store->files[i];
    }
    if (build_id_is_set(&object->file->build_id)) {
        build_id_add(&id, &object->file->build_id);
        try_debug_file(search, "%s/usr/lib/debug/.build-id/%.2s/%s.debug", search->root, search->id, search->id + 2);
    }
    if (link == NULL)
        return;
    try_debug_file(search, "%.*s%s", folder_length(path), path, link);
    try_debug_file(search, "%.*s.debug/%s", folder_length(path), path, link);
    try_debug_file(search, "%s/usr/lib/debug%.*s%s", search->root, folder_length(object->path), object->path, link);
}

static bool is_running_kernel(const struct object_file *object)
{
    uint8_t notes[4096];
    FILE *file = build_id_is_set(&object->build_id) ? fopen("/sys/kernel/notes", "re") : NULL;

    if (file == NULL)
        return false;

    const size_t size = fread(notes, 1, sizeof notes, file);

    fclose(file);
    return memmem(notes, size, object->build_id.bytes, sizeof object->build_id.bytes) != NULL;
}

static bool read_kallsyms(struct file_search *search)
{
    struct object_file *object = search->object;
    const char *path = object->store->kallsyms;

    if (path == NULL)
        return is_running_kernel(object) && symbol_table_add_kallsyms(&object->symbols, "/proc/kallsyms");
    if (symbol_table_add_kallsyms(&object->symbols, path))
        return true;
    refuse(search, path, NULL, "it lists no function with an address");
    return false;
}

void object_read_symbols(const struct object_file *object, struct symbol_table *table)
{
    if (!symbol_table_add_elf(table, object->file, SHT_SYMTAB) &&
        (object->debug_file == NULL || !symbol_table_add_elf(table, object->debug_file, SHT_SYMTAB)))
        symbol_table_add_elf(table, object->file, SHT_DYNSYM);
}

static void read_symbols(struct file_search *search)
{
    struct object_file *object = search->object;

    if (!has_debug_information(object->file))
        find_debug_file(search);
    object_read_symbols(object, &object->symbols);
    symbol_table_add_stubs(&object->symbols, object->file);
}

static bool was_named(const struct object_store *store, const struct elf_file *file)
{
    for (size_t i = 0; i < store->named_count; i++) {
        if (store->files[i] == file)
            return true;
    }
    return false;
}

/* A file that the user named is used even if it does not fit. */
static void weigh_namesake(struct file_search *search)
{
    struct object_file *object = search->object;
    struct object_store *store = object->store;
    const char *path = object->file->path;
    const struct code_fit fit = store->test_fit(store->context, object);
    const bool fits = fit.misfits < FEWEST_MISFITS || fit.misfits * TOLERATED_ONE_IN <= fit.tried;
    const bool named = was_named(store, object->file);
    char note[MESSAGE_SIZE];

    if (fits && named)
        return;
    if (fits)
        text_set(note, sizeof note,
                 "%s is matched by name alone, as no build id was recorded; it may be another version", path);
    else
        text_set(note, sizeof note,
                 "%s %s: no build id was recorded, and its code does not fit %zu of %zu branches tried", path,
                 named ? "seems to be the wrong file" : "is not used", fit.misfits, fit.tried);
    if (fits || named) {
        strings_add(&store->doubts, note);
    } else {
        text_set(search->refusal, sizeof search->refusal, "%s", note);
        object->file = NULL;
    }
}

void object_seek(struct object_file *object)
{
    struct object_store *store = object->store;
    struct file_search search = {.object = object, .root = store->symfs != NULL ? store->symfs : ""};
    struct text id = text_over(search.id, sizeof search.id);

    object->sought = true;
    if (object->kind == OBJECT_MEMORY)
        return;
    if (build_id_is_set(&object->build_id))
        build_id_add(&id, &object->build_id);
    object->symbols = (struct symbol_table){.object = object, .anchor = object->anchor};
    find_main_file(&search);
    if (object->file != NULL && search.id[0] == '\0' && object->kind != OBJECT_BENCHMARK)
        weigh_namesake(&search);
    if (object->file != NULL) {
        read_symbols(&search);
    } else if (object->kind != OBJECT_KERNEL || !read_kallsyms(&search)) {
        if (search.refusal[0] != '\0')
            strings_add(&store->doubts, search.refusal);
        else
            strings_add(&store->missing, object->path);
    }
    symbol_table_finish(&object->symbols);
}
