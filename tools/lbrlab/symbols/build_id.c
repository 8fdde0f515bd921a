#include "tools/lbrlab/symbols/build_id.h"

#include <string.h>
#include <sys/param.h>

#include "tools/lbrlab/common/strings.h"

struct build_id build_id_from(const void *bytes, size_t size)
{
    struct build_id id = {0};

    memcpy(id.bytes, bytes, MIN(size, sizeof id.bytes));
    return id;
}

struct build_id build_id_of_bench(const struct sample_bench *bench)
{
    return build_id_from(bench->build_id, bench->build_id_size);
}

bool build_id_equal(const struct build_id *left, const struct build_id *right)
{
    return memcmp(left->bytes, right->bytes, sizeof left->bytes) == 0;
}

bool build_id_is_set(const struct build_id *id)
{
    return !build_id_equal(id, &(struct build_id){0});
}

const char *build_id_digits(const struct build_id *id)
{
    static const uint8_t zeros[4];
    size_t size = sizeof id->bytes;

    while (size > 8 && memcmp(id->bytes + size - sizeof zeros, zeros, sizeof zeros) == 0)
        size -= sizeof zeros;
    return hex_text(id->bytes, build_id_is_set(id) ? size : 0);
}

const char *build_id_phrase(const struct build_id *id)
{
    return build_id_is_set(id) ? intern_format("build id %s", build_id_digits(id)) : "no build id";
}
