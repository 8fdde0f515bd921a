/* Children that cannot outlive this process, and the files that they are given. Failures here are refusals. */
#ifndef QEMU_HOST_PROCESS_H
#define QEMU_HOST_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

/* These give descriptors that children inherit, and can open by path_of(). An input must be a regular file. */
int anonymous_file(size_t size);
int open_input(const char *path, size_t *size);
const char *path_of(int descriptor);

/* False, with errno, if not everything was written; a signal ends the wait. */
bool write_fully(int descriptor, const void *data, size_t size);

/* Looks for arguments[0] in PATH, and names `package` if it is missing. The child's output goes to standard error. */
pid_t process_start(const char *const arguments[], const char *package);

/* Waits for the child; true if it exited with status 0. */
bool process_wait(pid_t child);

/* For a loop that waits some microseconds for another process. */
void process_let_others_run(void);

/* Returns when the first thread of that process is asleep, or gone. */
void process_await_sleep(pid_t process);

#endif
