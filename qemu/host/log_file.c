#include "qemu/host/log_file.h"

#include "qemu/host/status.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_program_or_recording(const char *path)
{
    static const char *const magics[] = {"MZ", "\177ELF", "PERFILE2"};
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    char start[8] = {0};
    bool found = false;

    if (file < 0)
        return false;
    if (read(file, start, sizeof start) > 0)
        for (size_t index = 0; index < sizeof magics / sizeof magics[0]; index++)
            found |= memcmp(start, magics[index], strlen(magics[index])) == 0;
    close(file);
    return found;
}

/* Returns whether there is anything in it. */
static bool check_replaceable(const char *path, const char *const others[], size_t other_count)
{
    struct stat file;
    struct stat other;

    if (stat(path, &file) != 0)
        return false;
    if (!S_ISREG(file.st_mode))
        refuse("the log '%s' must be a regular file", path);
    for (size_t index = 0; index < other_count; index++)
        if (stat(others[index], &other) == 0 && other.st_dev == file.st_dev && other.st_ino == file.st_ino)
            refuse("%s is an input; give --log another name", path);
    if (is_program_or_recording(path))
        refuse("%s is a program or a recording, not a log; give --log another name", path);
    return file.st_size > 0;
}

int log_file_create(const char *path, const char *const others[], size_t other_count)
{
    char target[PATH_MAX];
    char old[PATH_MAX + sizeof ".old"];

    if (check_replaceable(path, others, other_count) && realpath(path, target)) {
        snprintf(old, sizeof old, "%s.old", target);
        check_replaceable(old, others, other_count);
        if (rename(target, old) != 0 && errno != ENOENT)
            refuse("cannot keep the last log as %s: %s", old, strerror(errno));
    }

    const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);

    if (file < 0)
        refuse("cannot write the log '%s': %s", path, strerror(errno));
    return file;
}
