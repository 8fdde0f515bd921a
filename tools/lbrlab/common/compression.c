#include "tools/lbrlab/common/compression.h"

#include <string.h>

bool is_compressed(const void *start, size_t size, struct text *error)
{
    static const struct {
        const char *magic, *name, *command;
    } formats[] = {
        {.magic = "\x1f\x8b\x08", .name = "gzip", .command = "gzip -dc"},
        {.magic = "\x28\xb5\x2f\xfd", .name = "zstd", .command = "zstd -dc"},
        {.magic = "\3757zXZ", .name = "xz", .command = "xz -dc"},
        {.magic = "BZh91AY&SY", .name = "bzip2", .command = "bzip2 -dc"},
        {.magic = "\x04\x22\x4d\x18", .name = "lz4", .command = "lz4 -dc"},
        {.magic = "PK\x03\x04", .name = "zip", .command = "unzip -p"},
        {.magic = "7z\xbc\xaf", .name = "7-Zip", .command = "7z x -so"},
    };

    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const size_t length = strlen(formats[i].magic);

        if (size >= length && memcmp(start, formats[i].magic, length) == 0) {
            text_add(error, "it is compressed with %s; unpack it, or pipe it in from '%s'", formats[i].name,
                     formats[i].command);
            return true;
        }
    }
    return false;
}
