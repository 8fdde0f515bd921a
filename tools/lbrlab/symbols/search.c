#include "tools/lbrlab/symbols/search.h"

#include <string.h>
#include <unistd.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/symbols/cache.h"
#include "tools/lbrlab/symbols/jit_map.h"
#include "tools/lbrlab/symbols/kallsyms.h"
#include "tools/lbrlab/symbols/module.h"

enum {
    /* One odd record proves nothing, and a wrong file fails most. */
    FEWEST_MISFITS = 2,
    TOLERATED_ONE_IN = 4,
};

static bool can_have_file(const struct object_file *object)
{
    return object->kind != OBJECT_MEMORY && object->kind != OBJECT_JIT && object->kind != OBJECT_KERNEL_SYMBOL;
}

const char *path_before_deletion(const char *path)
{
    const char *suffix = strstr(path, DELETED_SUFFIX);

    return suffix != NULL && text_equal(suffix, DELETED_SUFFIX) ? intern_format("%.*s", (int)(suffix - path), path)
                                                                : path;
}

bool file_matches_object(const struct elf_file *file, const struct object_file *object)
{
    if (!can_have_file(object))
        return false;
    if (object->kind == OBJECT_BENCHMARK)
        return elf_file_is_benchmark(file, &object->build_id, object->memory_size);
    if (build_id_is_set(&object->build_id))
        return build_id_equal(&file->build_id, &object->build_id);
    if (object->kind == OBJECT_KERNEL)
        return text_starts_with(basename(file->path), "vmlinux");
    if (object->kind == OBJECT_MODULE)
        return module_name(file->path) == module_name(object->path);
    return text_equal(basename(file->path), basename(path_before_deletion(object->path)));
}

/* Of several files that are refused, the first is the one to tell of. */
static void refuse(struct object_file *object, const char *path, const char *cause)
{
    if (object->warning == NULL)
        object->warning = intern_format("%s is not used: %s", path, cause);
}

static bool check_file(const struct elf_file *file, const struct object_file *object, struct error *error)
{
    if (file->code_count == 0)
        return error_add(error, "it has no code");
    if (file_matches_object(file, object))
        return true;
    if (!build_id_is_set(&object->build_id))
        return error_add(error, "it is not the file that was sampled");
    return error_add(error, "it has %s, but the recording has %s", build_id_phrase(&file->build_id),
                     build_id_digits(&object->build_id));
}

static void try_file(struct object_file *object, const char *path)
{
    if (object->file != NULL || path == NULL || access(path, F_OK) != 0)
        return;

    struct error error = {0};
    struct elf_file *file = elf_file_open(path, &error);

    if (file != NULL && check_file(file, object, &error)) {
        APPEND(object->store->files, object->store->file_count, file);
        object->file = file;
    } else {
        refuse(object, path, error.message);
        elf_file_close(file);
    }
}

/* The built-in benchmarks lie beside this program, as built or as installed. */
static void try_benchmark_folders(struct object_file *object, const char *root)
{
    const char *name = object_name(object);
    const char *suffix = strchr(name, '.') != NULL ? "" : ".elf";
    char program[PATH_MAX];

    try_file(object, intern_format("%s/%s", root[0] != '\0' ? root : ".", name));
    if (realpath("/proc/self/exe", program) == NULL)
        return;
    *strrchr(program, '/') = '\0';
    try_file(object, intern_format("%s/bench/%s%s", program, name, suffix));
    try_file(object, intern_format("%s/../share/lbrlab/bench/%s%s", program, name, suffix));
}

/* Several versions may be named that have no build id: then one with the right name is the best. */
static void try_named_files(struct object_file *object)
{
    for (size_t i = 0; i < object->store->named_count; i++) {
        struct elf_file *file = object->store->files[i];

        if (file->code_count == 0 || !file_matches_object(file, object))
            continue;
        if (object->file == NULL || (text_equal(basename(file->path), object_name(object)) &&
                                     !text_equal(basename(object->file->path), object_name(object))))
            object->file = file;
    }
}

/* A module may have been unpacked since. */
static void try_recorded_path(struct object_file *object, const char *root)
{
    const char *path = path_before_deletion(object->path), *ending = strstr(path, ".ko.");

    if (path != object->path && !build_id_is_set(&object->build_id) && root[0] == '\0') {
        if (object->file == NULL && access(path, F_OK) == 0)
            refuse(object, path,
                   "it replaced the file that ran, whose build id was not recorded; name that with --elf");
        return;
    }
    try_file(object, intern_format("%s%s", root, path));
    if (object->kind == OBJECT_MODULE && ending != NULL)
        try_file(object, intern_format("%s%.*s.ko", root, (int)(ending - path), path));
}

static void try_every_folder(struct object_file *object)
{
    const char *root = object->store->symfs;

    if (object->kind == OBJECT_BENCHMARK)
        try_benchmark_folders(object, root);
    else if (object->path[0] == '/')
        try_recorded_path(object, root);
    if (object->kind == OBJECT_KERNEL && root[0] != '\0')
        try_file(object, intern_format("%s/vmlinux", root));
    /* The debug files of the kernel and its modules have the code too. */
    if (build_id_is_set(&object->build_id) && (object->kind == OBJECT_KERNEL || object->kind == OBJECT_MODULE))
        try_file(object, debug_path_of_build_id(root, &object->build_id));
    if (object->file == NULL)
        try_file(object, cached_file(object, text_starts_with(object->path, "[vdso") ? "vdso" : "elf"));
}

void object_find_file(struct object_file *object)
{
    if (object->searched || !can_have_file(object))
        return;
    object->searched = true;
    try_named_files(object);
    object->was_named = object->file != NULL;
    try_every_folder(object);
    if (object->file == NULL)
        return;
    object->warning = NULL;
    if (build_id_is_set(&object->build_id) || object->kind == OBJECT_BENCHMARK)
        return;
    object->awaits_fit = object->kind == OBJECT_PROGRAM && object_code_kind(object) != CODE_NONE;
    if (!object->was_named)
        object->warning = intern_format(
            "%s is matched by name alone, as no build id was recorded; it may be another version", object->file->path);
}

bool is_good_fit(struct code_fit fit)
{
    return fit.misfits * TOLERATED_ONE_IN <= fit.tried;
}

/* A file that the user named is used even if it does not fit. */
bool object_take_fit(struct object_file *object, struct code_fit fit)
{
    if (fit.misfits < FEWEST_MISFITS || is_good_fit(fit))
        return true;
    object->warning = intern_format(
        "%s %s: no build id was recorded, and its code does not fit %zu of %zu branches tried", object->file->path,
        object->was_named ? "seems to be the wrong file" : "is not used", fit.misfits, fit.tried);
    if (!object->was_named)
        object_drop_file(object);
    return object->was_named;
}

void object_drop_file(struct object_file *object)
{
    symbol_table_clear(&object->symbols);
    symbol_table_clear(&object->variables);
    object->file = object->debug_file = NULL;
}

static void read_kernel_symbols(struct object_file *object)
{
    const char *named = object->store->kallsyms_path;

    if (object_read_kallsyms(object))
        object->warning = NULL;
    else if (named != NULL && object->kind == OBJECT_KERNEL)
        refuse(object, named, "it lists no function with an address");
}

void object_read_symbols(const struct object_file *object, struct symbol_table *table)
{
    if (symbol_table_add_elf(table, object->file, SHT_SYMTAB) ||
        (object->debug_file != NULL && symbol_table_add_elf(table, object->debug_file, SHT_SYMTAB)))
        return;

    const struct elf_file *mini_debug = elf_file_mini_debug(object->file);

    symbol_table_add_elf(table, object->file, SHT_DYNSYM);
    if (mini_debug != NULL)
        symbol_table_add_elf(table, mini_debug, SHT_SYMTAB);
}

void object_load(struct object_file *object)
{
    object->loaded = true;
    APPEND(object->store->loaded, object->store->loaded_count, object);
    object_find_file(object);
    object->symbols = (struct symbol_table){.object = object, .anchor = object->anchor};
    if (object->file != NULL) {
        object_find_debug_file(object);
        object_read_symbols(object, &object->symbols);
        symbol_table_add_stubs(&object->symbols, object->file);
    } else if (object->kind == OBJECT_KERNEL || object->kind == OBJECT_MODULE) {
        read_kernel_symbols(object);
    } else if (object->kind == OBJECT_JIT) {
        object_read_jit_map(object);
    } else if (object->kind == OBJECT_KERNEL_SYMBOL) {
        symbol_table_add(&object->symbols,
                         (struct symbol_candidate){.size = object->memory_size, .name = object->path});
    }
    symbol_table_finish(&object->symbols);
}

bool object_is_missing(const struct object_file *object)
{
    return can_have_file(object) && object->file == NULL && object->warning == NULL && object->symbols.count == 0;
}
