/* Finds the separate debug file of a stripped program. */
#include <elfutils/libdwelf.h>
#include <string.h>
#include <zlib.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/symbols/cache.h"
#include "tools/lbrlab/symbols/search.h"

const char *debug_path_of_build_id(const char *root, const struct build_id *id)
{
    const char *digits = build_id_digits(id);

    return intern_format("%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, digits, digits + 2);
}

static bool has_debug_information(const struct elf_file *file)
{
    return elf_file_has_section(file, ".debug_info") || elf_file_has_section(file, ".zdebug_info");
}

/* It must add something, and have the stripped file's build id, or failing one, the checksum in its .gnu_debuglink. */
static bool is_debug_file_of(const struct elf_file *stripped, const struct elf_file *file)
{
    const bool adds_symbols = elf_file_has_section(file, ".symtab") && !elf_file_has_section(stripped, ".symtab");
    uint32_t checksum;

    if (!has_debug_information(file) && !adds_symbols)
        return false;
    if (build_id_is_set(&stripped->build_id))
        return build_id_equal(&file->build_id, &stripped->build_id);
    return dwelf_elf_gnu_debuglink(stripped->elf, &checksum) != NULL && crc32_z(0, file->bytes, file->size) == checksum;
}

static void try_debug_file(struct object_file *object, const char *path)
{
    struct error ignored = {0};
    struct elf_file *file = object->debug_file == NULL && path != NULL ? elf_file_open(path, &ignored) : NULL;

    if (file != NULL && is_debug_file_of(object->file, file)) {
        APPEND(object->store->files, object->store->file_count, file);
        object->debug_file = file;
    } else {
        elf_file_close(file);
    }
}

static int folder_length(const char *path)
{
    return (int)(basename(path) - path);
}

void object_find_debug_file(struct object_file *object)
{
    const struct object_store *store = object->store;
    const struct elf_file *stripped = object->file;
    uint32_t checksum;
    const char *link = dwelf_elf_gnu_debuglink(stripped->elf, &checksum), *path = stripped->path;

    if (has_debug_information(stripped))
        return;
    for (size_t i = 0; i < store->named_count && object->debug_file == NULL; i++) {
        if (is_debug_file_of(stripped, store->files[i]))
            object->debug_file = store->files[i];
    }
    if (build_id_is_set(&stripped->build_id))
        try_debug_file(object, debug_path_of_build_id(store->symfs, &stripped->build_id));
    /* perf's copy may be from before the file was stripped. */
    try_debug_file(object, cached_file(object, "debug"));
    try_debug_file(object, cached_file(object, "elf"));
    if (link == NULL)
        return;
    try_debug_file(object, intern_format("%.*s%s", folder_length(path), path, link));
    try_debug_file(object, intern_format("%.*s.debug/%s", folder_length(path), path, link));
    try_debug_file(
        object, intern_format("%s/usr/lib/debug%.*s%s", store->symfs, folder_length(object->path), object->path, link));
}
