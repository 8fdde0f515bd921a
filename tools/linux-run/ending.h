/* How init ends. Both lines end lbrlab-qemu. */
#ifndef TOOLS_LINUX_RUN_ENDING_H
#define TOOLS_LINUX_RUN_ENDING_H

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static inline _Noreturn void await_end(void)
{
    fflush(stdout);
    for (;;)
        pause();
}

static inline _Noreturn void end_with_status(int status)
{
    printf("\n# lbrlab: DONE %d\n", status);
    await_end();
}

static inline _Noreturn void give_up(const char *action, const char *object)
{
    printf("\n# lbrlab: BROKEN cannot %s %s: %s\n", action, object, strerror(errno));
    await_end();
}

#endif
