#include "tools/lbrlab/common/output.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/log/line.h"
#include "tools/lbrlab/common/memory.h"

bool is_replaceable(const char *path, struct file_kind kind)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0)
        return true;

    FILE *file = fopen(path, "re");
    char start[1 << 16] = "";
    const size_t size = file != NULL ? fread(start, 1, sizeof start - 1, file) : 0;
    const char *suffix = strrchr(path, '.');
    /* Recordings and programs have NULs. */
    const bool is_other_text = size > 0 && strlen(start) == size && strstr(start, LOG_VERSION_LINE) == NULL;

    if (file != NULL)
        fclose(file);
    return strncasecmp(start, kind.magic, strlen(kind.magic)) == 0 ||
           (is_other_text && suffix != NULL && strcasecmp(suffix, kind.suffix) == 0);
}

bool write_and_close(FILE *file, struct file_contents contents, bool sync)
{
    const bool written = contents.write(file, contents.source) && (!sync || fsync(fileno(file)) == 0);
    const int cause = errno;

    if (fclose(file) != 0 && written)
        return false;
    errno = cause;
    return written;
}

static char *with_suffix(const char *path, const char *suffix)
{
    char *name = NULL;

    return must_have(asprintf(&name, "%s%s", path, suffix) < 0 ? NULL : name);
}

static bool set_aside(const char *path)
{
    char *old = with_suffix(path, ".old");
    const bool safe = rename(path, old) == 0 || errno == ENOENT;

    free(old);
    return safe;
}

static bool replace_through(char *temporary, const char *path, struct file_contents contents, bool keep_old)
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

bool replace_file(const char *path, struct file_contents contents, bool keep_old)
{
    char *resolved = realpath(path, NULL);
    const char *target = resolved != NULL ? resolved : path;
    char *temporary = with_suffix(target, ".XXXXXX");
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
