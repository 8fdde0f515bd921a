/*
 * The first process of `make linux-run`. It gives one command the host's files, runs it, and reports its status.
 *
 * QEMU shares three folders: `host`, which is all of it and read-only; `folder`, where the command runs; and `results`,
 * for its output. An overlay in memory makes the first writable, to no lasting effect.
 */
#include <argz.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHARE_OPTIONS "trans=virtio,version=9p2000.L,msize=512000"

enum { MOST_GROUPS = 1024, STATUS_NOT_RUN = 126, STATUS_OF_SIGNAL_0 = 128 };

/* The file /job has these texts, each ended by a zero. */
enum {
    JOB_FOLDER,
    JOB_COMMAND,
    JOB_ERRORS, /* the name of the file for standard error */
    JOB_IDS,    /* the user, the group and the other groups */
    JOB_ENVIRONMENT,
};

/* The line ends lbrlab-qemu. */
static _Noreturn void give_up(const char *action, const char *object)
{
    printf("\n# lbrlab: BROKEN cannot %s %s: %s\n", action, object, strerror(errno));
    fflush(stdout);
    for (;;)
        pause();
}

static char **read_job(void)
{
    const int file = open("/job", O_RDONLY | O_CLOEXEC);
    struct stat status;
    char *text = fstat(file, &status) == 0 ? malloc((size_t)status.st_size) : NULL;

    if (text == NULL || read(file, text, (size_t)status.st_size) != status.st_size)
        give_up("read", "/job");

    char **job = calloc(argz_count(text, (size_t)status.st_size) + 1, sizeof *job);

    if (job == NULL)
        give_up("read", "/job");
    argz_extract(text, (size_t)status.st_size, job);
    return job;
}

/* Which needs which depends on the kernel, so they are tried until no more load. A failure shows at the mount. */
static void load_modules(void)
{
    glob_t modules = {0};

    glob("/*.ko", 0, NULL, &modules);
    for (bool loaded_one = true; loaded_one;) {
        loaded_one = false;
        for (size_t index = 0; index < modules.gl_pathc; index++) {
            const int file = open(modules.gl_pathv[index], O_RDONLY | O_CLOEXEC);

            if (file >= 0 && syscall(SYS_finit_module, file, "", 0) == 0)
                loaded_one = unlink(modules.gl_pathv[index]) == 0;
        }
    }
}

static void mount_at(const char *place, const char *type, const char *source, const char *options)
{
    mkdir(place, 0755);
    if (mount(source, place, type, 0, options) != 0)
        give_up(errno == ENODEV ? "find in this kernel the file system" : "mount", errno == ENODEV ? type : place);
}

static void make_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/')) != NULL;) {
        *slash = '\0';
        mkdir(path, 0755);
        *slash = '/';
    }
}

/* Returns the folder of the results, which the new root does not hold. */
static int enter_host(char *folder)
{
    mount_at("/results", "9p", "results", SHARE_OPTIONS);
    mount_at("/host", "9p", "host", SHARE_OPTIONS ",cache=loose");
    mount_at("/memory", "tmpfs", "memory", NULL);
    mkdir("/memory/changes", 0755);
    mkdir("/memory/work", 0755);
    mount_at("/new", "overlay", "overlay", "lowerdir=/host,upperdir=/memory/changes,workdir=/memory/work");

    const int results = open("/results", O_RDONLY | O_CLOEXEC);

    if (chdir("/new") != 0 || mount(".", "/", NULL, MS_MOVE, NULL) != 0 || chroot(".") != 0)
        give_up("enter", "the host's files");
    mount_at("/proc", "proc", "proc", NULL);
    mount_at("/sys", "sysfs", "sys", NULL);
    mount_at("/dev", "devtmpfs", "dev", NULL);
    mount_at("/dev/shm", "tmpfs", "shm", NULL);
    if (symlink("/proc/self/fd", "/dev/fd") != 0 || symlink("fd/0", "/dev/stdin") != 0 ||
        symlink("fd/1", "/dev/stdout") != 0 || symlink("fd/2", "/dev/stderr") != 0)
        give_up("fill", "/dev");
    make_parents(folder);
    mount_at(folder, "9p", "folder", SHARE_OPTIONS ",cache=loose");
    if (chdir(folder) != 0)
        give_up("enter", folder);
    return results;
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

static bool redirect(int stream, int folder, const char *name, int mode)
{
    return dup2(openat(folder, name, mode | O_CLOEXEC), stream) == stream;
}

static _Noreturn void start_command(char **job, int results)
{
    if (setsid() >= 0 && redirect(STDIN_FILENO, AT_FDCWD, "/dev/null", O_RDONLY) &&
        redirect(STDOUT_FILENO, results, "output", O_WRONLY | O_APPEND) &&
        redirect(STDERR_FILENO, results, job[JOB_ERRORS], O_WRONLY | O_APPEND) && become_user(job[JOB_IDS]))
        execle("/bin/sh", "sh", "-c", job[JOB_COMMAND], (char *)NULL, job + JOB_ENVIRONMENT);
    perror("linux-run: cannot start the command");
    _exit(STATUS_NOT_RUN);
}

int main(void)
{
    char **job = read_job();
    int status = 0;

    load_modules();

    const int results = enter_host(job[JOB_FOLDER]);
    const pid_t command = fork();

    if (command < 0)
        give_up("start", "the command");
    if (command == 0)
        start_command(job, results);
    while (wait(&status) != command)
        continue;
    /* What the command has left running may have written to a file too. */
    kill(-1, SIGKILL);
    while (wait(NULL) > 0)
        continue;
    sync();
    printf("\n# lbrlab: DONE %d\n", WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_OF_SIGNAL_0 + WTERMSIG(status));
    fflush(stdout);
    for (;;)
        pause();
}
