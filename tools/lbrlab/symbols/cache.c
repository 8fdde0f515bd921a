#include "tools/lbrlab/symbols/cache.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "tools/lbrlab/symbols/perf_config.h"

bool is_regular_file(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Before Linux 4.8 an entry was the binary itself. Since then it is a folder, with a file of each kind. */
static const char *in_entry(const char *entry, const char *kind)
{
    const char *path =
        is_regular_file(entry) && !text_equal(kind, "debug") ? entry : intern_format("%s/%s", entry, kind);

    return is_regular_file(path) ? path : NULL;
}

/* The entry is PATH/ID. .build-id/ only has a link to it, which some ways of copying a folder lose. */
static const char *in_cache(const char *cache, const char *path, const char *id, const char *kind)
{
    const char *found = in_entry(intern_format("%s/.build-id/%.2s/%s", cache, id, id + 2), kind);

    return found != NULL ? found : in_entry(intern_format("%s/%s/%s", cache, path, id), kind);
}

static const char *cache_under(const char *folder)
{
    return folder != NULL && folder[0] != '\0' ? intern_format("%s/.debug", folder) : NULL;
}

struct caches {
    const char *folders[4]; /* any may be NULL */
};

static struct caches caches_of(const struct object_store *store)
{
    return (struct caches){{cache_under(store->symfs), getenv("PERF_BUILDID_DIR"), perf_setting("buildid", "dir"),
                            cache_under(getenv("HOME"))}};
}

const char *cached_file(const struct object_file *object, const char *kind)
{
    const struct build_id *id = &object->build_id;

    if (!build_id_is_set(id))
        return NULL;

    const struct caches caches = caches_of(object->store);
    /* Older versions of perf fill a short id up with zeros. */
    const char *const spellings[] = {build_id_digits(id), hex_text(id->bytes, sizeof id->bytes)};
    const char *found = NULL;

    for (size_t i = 0; i < COUNT_OF(caches.folders); i++) {
        for (size_t j = 0; j < COUNT_OF(spellings) && caches.folders[i] != NULL && found == NULL; j++)
            found = in_cache(caches.folders[i], object->path, spellings[j], kind);
    }
    return found;
}

/* Each is named after its time. */
static void add_kcore_folders(struct strings *lists, const char *entry)
{
    struct dirent **times = NULL;

    for (int i = scandir(entry, &times, NULL, alphasort); i-- > 0; free(times[i])) {
        const char *list = intern_format("%s/%s/kallsyms", entry, times[i]->d_name);

        if (is_regular_file(list))
            strings_add(lists, list);
    }
    free(times);
}

struct strings cached_kcore_lists(const struct object_file *kernel)
{
    const struct caches caches = caches_of(kernel->store);
    struct strings lists = {0};

    for (size_t i = 0; i < COUNT_OF(caches.folders) && build_id_is_set(&kernel->build_id); i++) {
        if (caches.folders[i] != NULL)
            add_kcore_folders(
                &lists, intern_format("%s/[kernel.kcore]/%s", caches.folders[i], build_id_digits(&kernel->build_id)));
    }
    return lists;
}
