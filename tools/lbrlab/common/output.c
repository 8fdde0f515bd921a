#include "tools/lbrlab/common/output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/log/line.h"
#include "tools/lbrlab/common/memory.h"

#define OLD_SUFFIX ".old"

static bool is_replaceable(const char *path, const char *magic, const char *suffix)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;

    FILE *file = fopen(path, "re");
    char start[1 << 16] = "";
    const size_t size = file != NULL ? fread(start, 1, sizeof start - 1, file) : 0;
    const char *ending = strrchr(path, '.');
    /* Recordings and programs have NULs. */
    const bool is_other_text = size > 0 && strlen(start) == size && strstr(start, LOG_VERSION_LINE) == NULL;

    if (file != NULL)
        fclose(file);
    return strncasecmp(start, magic, strlen(magic)) == 0 ||
           (is_other_text && ending != NULL && strcasecmp(ending, suffix) == 0);
}

static bool check_kind(const char *path, const struct output_kind *kind, const char *suffix, struct error *error)
{
    return is_replaceable(path, kind->magic, suffix) ||
           error_add(error, "%s is not %s, and would be lost; choose another output", path, kind->noun);
}

static bool check_old_file(const char *path, const struct output_kind *kind, struct error *error)
{
    char *target = realpath(path, NULL);
    char *old = format_string("%s" OLD_SUFFIX, target != NULL ? target : path);
    const bool allowed = check_kind(old, kind, OLD_SUFFIX, error);

    free(old);
    free(target);
    return allowed;
}

static bool is_same_file(const char *input, const struct stat *output)
{
    struct stat status;

    return (text_equal(input, "-") ? fstat(STDIN_FILENO, &status) : stat(input, &status)) == 0 &&
           status.st_dev == output->st_dev && status.st_ino == output->st_ino;
}

bool output_check(const char *path, const struct output_kind *kind, const struct strings *inputs, struct error *error)
{
    struct stat status;

    if (text_equal(path, "-"))
        return error_add(error, "the output needs the name of a file, not -");
    if (stat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return !kind->needs_seeking || error_add(error, "the output needs the name of a regular file, not '%s'", path);
    for (size_t i = 0; i < inputs->count; i++) {
        if (is_same_file(inputs->items[i], &status))
            return error_add(error, "%s is an input, and would be lost; choose another output", path);
    }
    return check_kind(path, kind, kind->suffix, error) && (!kind->keeps_old || check_old_file(path, kind, error));
}

/* Closes the file either way. False, with errno set by the first failure. */
static bool write_and_close(FILE *file, struct output_contents contents, bool sync)
{
    const bool written = contents.write(file, contents.source) && (!sync || fsync(fileno(file)) == 0);
    const int cause = errno;

    if (fclose(file) != 0 && written)
        return false;
    errno = cause;
    return written;
}

static bool set_aside(const char *path)
{
    char *old = format_string("%s" OLD_SUFFIX, path);
    const bool safe = rename(path, old) == 0 || errno == ENOENT;

    free(old);
    return safe;
}

static bool replace_through(char *temporary, const char *path, struct output_contents contents, bool keep_old)
{
    const int descriptor = mkstemp(temporary);

    if (descriptor < 0)
        return false;

    const mode_t mask = umask(0);

    umask(mask);
    /* FAT, as on the stick that a log came from, has no modes to set. */
    (void)fchmod(descriptor, 0666 & ~mask);
    if (write_and_close(must_have(fdopen(descriptor, "wb")), contents, true) && (!keep_old || set_aside(path)) &&
        rename(temporary, path) == 0)
        return true;

    const int cause = errno;

    unlink(temporary);
    errno = cause;
    return false;
}

static bool replace_file(const char *path, struct output_contents contents, bool keep_old)
{
    char *resolved = realpath(path, NULL);
    const char *target = resolved != NULL ? resolved : path;
    char *temporary = format_string("%s.XXXXXX", target);
    sigset_t stopping, before;

    /* These wait until there is no temporary file to leave behind. */
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGINT);
    sigaddset(&stopping, SIGTERM);
    sigaddset(&stopping, SIGHUP);
    signal(SIGXFSZ, SIG_IGN);
    sigprocmask(SIG_BLOCK, &stopping, &before);

    const bool saved = replace_through(temporary, target, contents, keep_old);

    sigprocmask(SIG_SETMASK, &before, NULL);
    free(temporary);
    free(resolved);
    return saved;
}

static bool write_in_place(const char *path, struct output_contents contents)
{
    FILE *file = fopen(path, "w");

    return file != NULL && write_and_close(file, contents, false);
}

bool output_save(const char *path, const struct output_kind *kind, struct output_contents contents, struct error *error)
{
    struct stat status;
    /* A pipe or a device is written to, since renaming would take its place. */
    const bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    const bool saved = is_special ? write_in_place(path, contents) : replace_file(path, contents, kind->keeps_old);

    return saved || error_add(error, "cannot write %s: %s", path, strerror(errno));
}
