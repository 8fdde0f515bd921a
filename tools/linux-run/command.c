#include "tools/linux-run/command.h"

#include "tools/linux-run/ending.h"

#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

enum { MOST_GROUPS = 1024, STATUS_NOT_RUN = 126, STATUS_OF_SIGNAL_0 = 128 };

/*
 * A file in memory that the command writes to. To a pipe perf would send its recording, and on a terminal it would wait
 * for keys. We copy each write to the host before the command goes on, so `>/dev/stderr` truncates nothing of value.
 */
struct stream {
    int file, copy;
    off_t copied;
};

static struct stream open_stream(const char *path, int changes, int results, const char *result)
{
    const struct stream stream = {.file = open(path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0),
                                  .copy = openat(results, result, O_WRONLY | O_APPEND | O_CLOEXEC)};

    if (stream.copy < 0 || fchmod(stream.file, DEFFILEMODE) != 0 || inotify_add_watch(changes, path, IN_MODIFY) < 0)
        give_up("make", path);
    return stream;
}

static void copy_news(struct stream *stream)
{
    static char bytes[1 << 18];

    if (lseek(stream->file, 0, SEEK_END) < stream->copied)
        stream->copied = 0;
    for (ssize_t count; (count = pread(stream->file, bytes, sizeof bytes, stream->copied)) > 0;) {
        if (write(stream->copy, bytes, (size_t)count) != count)
            give_up("pass on", "the command's output");
        stream->copied += count;
    }
}

static bool become_user(char *ids)
{
    const uid_t user = (uid_t)strtoul(ids, &ids, 10);
    gid_t groups[MOST_GROUPS] = {0};
    size_t count = 0;

    while (*ids == ' ' && count < MOST_GROUPS)
        groups[count++] = (gid_t)strtoul(ids, &ids, 10);
    return setgroups(count, groups) == 0 && setgid(groups[0]) == 0 && setuid(user) == 0;
}

static _Noreturn void start_command(char **job, int output, int errors)
{
    if (setsid() >= 0 && dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0 &&
        dup2(output, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0 && become_user(job[JOB_IDS]))
        execle("/bin/sh", "sh", "-c", job[JOB_COMMAND], (char *)NULL, job + JOB_ENVIRONMENT);
    perror("linux-run: cannot start the command");
    _exit(STATUS_NOT_RUN);
}

static bool take_news(const struct pollfd *source)
{
    char bytes[BUFSIZ];

    return source->revents != 0 && read(source->fd, bytes, sizeof bytes) > 0;
}

int run_command(char **job, int results)
{
    const int changes = inotify_init1(IN_CLOEXEC);
    struct stream output = open_stream("/dev/shm/.output", changes, results, "output");
    struct stream errors = open_stream("/dev/shm/.errors", changes, results, job[JOB_ERRORS]);
    const int interrupts = open("/dev/ttyS1", O_RDONLY | O_NOCTTY | O_CLOEXEC);
    int status = 0;

    sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &(struct sched_param){.sched_priority = 1});

    const pid_t command = fork();

    if (command == 0)
        start_command(job, output.file, errors.file);

    struct pollfd end = {.fd = (int)syscall(SYS_pidfd_open, command, 0), .events = POLLIN};
    struct pollfd sources[] = {end, {.fd = changes, .events = POLLIN}, {.fd = interrupts, .events = POLLIN}};

    if (end.fd < 0)
        give_up("start", "the command");
    while (sources[0].revents == 0 && poll(sources, sizeof sources / sizeof sources[0], -1) > 0) {
        take_news(&sources[1]);
        copy_news(&output);
        copy_news(&errors);
        /* If the command does not heed it, the host will end the machine. */
        if (take_news(&sources[2]) && kill(-command, SIGINT) == 0)
            sync();
    }
    waitpid(command, &status, 0);
    kill(-1, SIGKILL);
    while (wait(NULL) > 0)
        continue;
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_OF_SIGNAL_0 + WTERMSIG(status);
}
