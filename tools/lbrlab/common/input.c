#include "tools/lbrlab/common/input.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/lbrlab/common/memory.h"

enum { COPY_SIZE = 64 * 1024 };

int input_open(const char *path, struct error *error)
{
    const int descriptor =
        text_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor < 0)
        error_add(error, "%s", strerror(errno));
    return descriptor;
}

static bool write_all(int descriptor, const char *bytes, size_t size)
{
    for (ssize_t count; size > 0; bytes += count, size -= (size_t)count) {
        if ((count = write(descriptor, bytes, size)) < 0)
            return false;
    }
    return true;
}

static const char *temporary_folder(void)
{
    const char *chosen = getenv("TMPDIR");

    return chosen != NULL && chosen[0] != '\0' ? chosen : "/tmp";
}

static bool refuse_copy(struct error *error)
{
    return error_add(error, "cannot copy it to a file in %s: %s", temporary_folder(), strerror(errno));
}

static bool copy_stream(int from, int to, copy_check *check, struct error *error)
{
    char bytes[COPY_SIZE];
    uint64_t total = 0;

    for (ssize_t count; (count = read(from, bytes, sizeof bytes)) != 0;) {
        if (count < 0 || !write_all(to, bytes, (size_t)count))
            return refuse_copy(error);
        total += (uint64_t)count;
        if (!check(to, total, error))
            return false;
    }
    return true;
}

int input_make_nameless_file(void)
{
    char *name = format_string("%s/lbrlab-XXXXXX", temporary_folder());
    const int descriptor = mkostemp(name, O_CLOEXEC);

    if (descriptor >= 0)
        unlink(name);
    free(name);
    return descriptor;
}

static int copy_to_nameless_file(int descriptor, copy_check *check, struct error *error)
{
    const int copy = input_make_nameless_file();

    if (copy < 0)
        refuse_copy(error);
    if (copy < 0 || (copy_stream(descriptor, copy, check, error) && lseek(copy, 0, SEEK_SET) == 0))
        return copy;
    close(copy);
    return -1;
}

int input_open_seekable(const char *path, copy_check *check, struct error *error)
{
    const int descriptor = input_open(path, error);
    struct stat status;
    int copy = -1;

    if (descriptor < 0)
        return -1;
    if (fstat(descriptor, &status) != 0)
        error_add(error, "%s", strerror(errno));
    else if (S_ISREG(status.st_mode) && lseek(descriptor, 0, SEEK_CUR) == 0)
        return descriptor;
    else if (S_ISDIR(status.st_mode))
        error_add(error, "it is a folder, and not one that perf record --threads or --kcore wrote");
    else if (isatty(descriptor) || (!text_equal(path, "-") && !S_ISFIFO(status.st_mode)))
        error_add(error, "it is a terminal or a device, not a file or a pipe");
    else
        copy = copy_to_nameless_file(descriptor, check, error);
    close(descriptor);
    return copy;
}

bool input_is_compressed(const void *start, size_t size, struct error *error)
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
            error_add(error, "it is compressed with %s; unpack it, or pipe it in from '%s'", formats[i].name,
                      formats[i].command);
            return true;
        }
    }
    return false;
}
