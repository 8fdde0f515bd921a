#include "qemu/host/process.h"

#include "qemu/host/status.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int anonymous_file(size_t size)
{
    const int file = memfd_create("lbrlab-qemu", 0);

    if (file < 0 || ftruncate(file, (off_t)size) != 0)
        refuse("cannot make a file in memory: %s", strerror(errno));
    return file;
}

int open_input(const char *path, size_t *size)
{
    const int file = open(path, O_RDONLY | O_NONBLOCK);
    struct stat status;

    if (file < 0 || fstat(file, &status) != 0)
        refuse("cannot read %s: %s", path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        refuse("%s is not a regular file", path);
    *size = (size_t)status.st_size;
    return file;
}

const char *path_of(int descriptor)
{
    return formatted("/proc/self/fd/%d", descriptor);
}

bool write_fully(int descriptor, const void *data, size_t size)
{
    for (const char *next = data; size > 0;) {
        const ssize_t written = write(descriptor, next, size);

        if (written < 0)
            return false;
        next += written;
        size -= (size_t)written;
    }
    return true;
}

/* In the child. Returns only on failure. */
static void exec_child(const char *const arguments[], pid_t parent)
{
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != parent)
        return;

    const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

    if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return;
    execvp(arguments[0], (char *const *)(uintptr_t)arguments);
}

pid_t process_start(const char *const arguments[], const char *package)
{
    const pid_t parent = getpid();
    int failure[2];

    if (pipe2(failure, O_CLOEXEC) != 0)
        refuse("cannot make a pipe: %s", strerror(errno));

    const pid_t child = fork();
    int error = 0;

    if (child < 0)
        refuse("cannot start %s: %s", arguments[0], strerror(errno));
    if (child == 0) {
        exec_child(arguments, parent);
        error = errno;
        write_fully(failure[1], &error, sizeof error);
        _exit(STATUS_USAGE);
    }
    close(failure[1]);
    if (read(failure[0], &error, sizeof error) > 0)
        refuse("cannot run %s: %s; install %s", arguments[0], strerror(error), package);
    close(failure[0]);
    return child;
}

bool process_wait(pid_t child)
{
    int status = 0;

    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return false;
    return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

void process_let_others_run(void)
{
    usleep(1);
}

void process_await_sleep(pid_t process)
{
    char text[128];

    snprintf(text, sizeof text, "/proc/%d/task/%d/stat", process, process);

    const int file = open(text, O_RDONLY | O_CLOEXEC);

    /* The state follows the name, which is in parentheses. */
    for (ssize_t size; (size = pread(file, text, sizeof text, 0)) > 0; process_let_others_run()) {
        const char *name_end = memrchr(text, ')', (size_t)size - 2);

        if (name_end == NULL || strchr("SZX", name_end[2]) != NULL)
            break;
    }
    close(file);
}
