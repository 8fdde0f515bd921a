/*
 * The first process of `make linux-run`. It gives one command the host's files, runs it, and reports its status.
 *
 * QEMU shares three folders: `host`, which is all of it and read-only; `folder`, where the command runs; and `results`,
 * for its output. An overlay in memory makes the first writable, to no lasting effect.
 */
#include "tools/linux-run/command.h"
#include "tools/linux-run/ending.h"

#include <argz.h>
#include <fcntl.h>
#include <glob.h>
#include <net/if.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#define SHARE_OPTIONS "trans=virtio,version=9p2000.L,msize=512000"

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
    mount_at("/dev/pts", "devpts", "pts", NULL);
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

/* So that a client and a server in the guest can talk. A kernel without networking will do too. */
static void raise_loopback(void)
{
    ioctl(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0), SIOCSIFFLAGS,
          &(struct ifreq){.ifr_name = "lo", .ifr_flags = IFF_UP});
}

int main(void)
{
    char **job = read_job();

    load_modules();
    raise_loopback();

    const int status = run_command(job, enter_host(job[JOB_FOLDER]));

    sync();
    end_with_status(status);
}
