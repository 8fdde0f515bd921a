#include "tools/lbrlab/common/input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/lbrlab/perfdata/file.h"
#include "tools/lbrlab/profile/source.h"

enum { COPY_SIZE = 64 * 1024 };

static bool write_all(int descriptor, const char *bytes, size_t size)
{
    while (size > 0) {
        const ssize_t count = write(descriptor, bytes, size);

        if (count < 0 && errno != EINTR)
            return false;
        bytes += count > 0 ? count : 0;
        size -= count > 0 ? (size_t)count : 0;
    }
    return true;
}

/* What is no perf.data can only be a log, so an endless stream of something else does not fill the disk. */
static bool copy_stream(int from, int to, const char *folder, struct text *error)
{
    char bytes[COPY_SIZE], magic[8];

    for (uint64_t total = 0;;) {
        const ssize_t count = read(from, bytes, sizeof bytes);

        if (count == 0)
            return true;
        if (count < 0 && errno == EINTR)
            continue;
        if (count < 0 || !write_all(to, bytes, (size_t)count)) {
            text_add(error, "cannot copy it to a file in %s: %s", folder, strerror(errno));
            return false;
        }
        total += (uint64_t)count;
        if (total > LOG_MAX_FILE_SIZE &&
            (pread(to, magic, sizeof magic, 0) != sizeof magic || !perf_has_magic(magic))) {
            text_add(error, "it is no perf.data, and too long for a log");
            return false;
        }
    }
}

static int spool(int descriptor, struct text *error)
{
    const char *chosen = getenv("TMPDIR");
    const char *folder = chosen != NULL && chosen[0] != '\0' ? chosen : "/tmp";
    char name[PATH_MAX];

    text_set(name, sizeof name, "%s/lbrlab-XXXXXX", folder);

    const int copy = mkostemp(name, O_CLOEXEC);

    if (copy < 0) {
        text_add(error, "cannot copy it to a file in %s: %s", folder, strerror(errno));
        return -1;
    }
    unlink(name);
    if (copy_stream(descriptor, copy, folder, error) && lseek(copy, 0, SEEK_SET) == 0)
        return copy;
    close(copy);
    return -1;
}

int input_open(const char *path, struct text *error)
{
    const bool is_standard = text_equal(path, "-");
    const int descriptor = is_standard ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    int copy = -1;

    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        text_add(error, "%s", strerror(errno));
    else if (S_ISREG(status.st_mode) && lseek(descriptor, 0, SEEK_CUR) == 0)
        return descriptor;
    else if (S_ISDIR(status.st_mode))
        text_add(error, "it is a folder; what perf record --threads writes cannot be read");
    else if (isatty(descriptor) || (!is_standard && !S_ISFIFO(status.st_mode)))
        text_add(error, "it is a terminal or a device, not a file or a pipe");
    else
        copy = spool(descriptor, error);
    if (copy >= 0 && is_standard)
        dup2(copy, STDIN_FILENO);
    if (descriptor >= 0)
        close(descriptor);
    return copy;
}

bool input_is_check_log(const char *path)
{
    char cause[TEXT_LINE_SIZE], magic[8] = {0};
    struct text error = text_over(cause, sizeof cause);
    struct sampled_run sampled = {0};
    struct stat status;

    /* A named pipe could not be read again. */
    if (!text_equal(path, "-") && (stat(path, &status) != 0 || !S_ISREG(status.st_mode)))
        return false;

    const int descriptor = input_open(path, &error);

    if (descriptor < 0)
        return false;
    if (pread(descriptor, magic, sizeof magic, 0) > 0 && !perf_has_magic(magic))
        source_read_log(&sampled, descriptor, 0, &error);
    close(descriptor);

    const bool is_check =
        sampled.run.has_start && sampled.sampling_runs == 0 && !text_equal(sampled.run.start.command, "sample");

    sampling_clear(&sampled.sampling);
    return is_check;
}
