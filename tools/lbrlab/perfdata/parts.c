#include "tools/lbrlab/perfdata/parts.h"

#include <dirent.h>
#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/stat.h>

/* -1 unless it is a regular file. */
static off_t size_of_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

const char *perf_main_file(const char *path)
{
    const char *inside = intern_format("%s/data", path);

    return !text_equal(path, "-") && size_of_file(inside) >= 0 ? inside : path;
}

/* NULL unless the main file is called "data", as perf calls it. */
static const char *folder_of(const char *path)
{
    char *main_file = text_equal(path, "-") ? NULL : realpath(perf_main_file(path), NULL);
    const char *folder = main_file != NULL && fnmatch("*/data", main_file, 0) == 0 ? intern(dirname(main_file)) : NULL;

    free(main_file);
    return folder;
}

const char *perf_saved_kallsyms(const char *path)
{
    const char *folder = folder_of(path);
    const char *copy = folder != NULL ? intern_format("%s/kcore_dir/kallsyms", folder) : NULL;

    return copy != NULL && size_of_file(copy) > 0 ? copy : NULL;
}

static int is_part(const struct dirent *entry)
{
    return fnmatch("data.+([0-9])", entry->d_name, FNM_EXTMATCH) == 0;
}

bool perf_find_parts(struct perf_file *file, struct error *error)
{
    file->total_size = file->file_size;
    if (!file->has_parts)
        return true;

    const char *folder = folder_of(file->input.path);
    struct dirent **entries = NULL;
    const int count = folder != NULL ? scandir(folder, &entries, is_part, versionsort) : 0;

    for (int i = 0; i < count; i++) {
        const char *path = intern_format("%s/%s", folder, entries[i]->d_name);
        const off_t size = size_of_file(path);

        if (size >= 0) {
            strings_add(&file->parts, path);
            file->total_size += (uint64_t)size;
        }
        free(entries[i]);
    }
    free(entries);
    return file->parts.count > 0 ||
           error_add(error, "perf record --threads wrote its samples to data.0 and so on, which are not beside it; "
                            "name the whole folder");
}
