/* Exit statuses, and giving up. */
#ifndef QEMU_HOST_STATUS_H
#define QEMU_HOST_STATUS_H

#include <stdatomic.h>
#include <stdbool.h>

enum status {
    STATUS_PASS,
    STATUS_FAIL,
    STATUS_USAGE,
    STATUS_BROKEN,
    STATUS_SKIP,
};

/* How a run ended that has no verdict. The rest holds once `has_come` is set. */
extern struct ending {
    atomic_bool has_come;
    enum status status;
    char reason[200];
} ending;

#define MACHINE_ENDED "the guest reset or powered off the machine, or QEMU ended, without a verdict"

/* For the thread that follows the guest: sets `ending`, and waits for the main thread to end the process. */
__attribute__((format(printf, 2, 3))) _Noreturn void end_run(enum status status, const char *format, ...);

/* One line on standard error, with control characters made harmless. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);

/* Complaints wait while a line of the guest's is open. Those that still wait at the end get a line of their own. */
void hold_complaints(bool holds);
void print_last_complaints(void);

/* Complains and exits with STATUS_USAGE. Nothing needs tidying: files are anonymous and children die with us. */
__attribute__((format(printf, 1, 2))) _Noreturn void refuse(const char *format, ...);

/* Returns what an allocation gave, or refuses if that is NULL. */
__attribute__((returns_nonnull)) void *allocated(void *memory);

/* A text that lasts as long as the process. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *formatted(const char *format, ...);

#endif
