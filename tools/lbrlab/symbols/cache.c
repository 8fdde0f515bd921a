#include "tools/lbrlab/symbols/cache.h"

#include <stdlib.h>
#include <sys/stat.h>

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

const char *cached_file(const struct object_file *object, const char *kind)
{
    const struct build_id *id = &object->build_id;
    const char *const caches[] = {cache_under(object->store->symfs), getenv("PERF_BUILDID_DIR"),
                                  cache_under(getenv("HOME"))};
    /* Older versions of perf fill a short id up with zeros. */
    const char *const spellings[] = {build_id_digits(id), hex_text(id->bytes, sizeof id->bytes)};
    const char *found = NULL;

    for (size_t i = 0; i < COUNT_OF(caches) && build_id_is_set(id); i++) {
        for (size_t j = 0; j < COUNT_OF(spellings) && caches[i] != NULL && found == NULL; j++)
            found = in_cache(caches[i], object->path, spellings[j], kind);
    }
    return found;
}
