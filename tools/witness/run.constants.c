#include "arch/constants.h"

#include <linux/perf_event.h>
#include <stddef.h>
#include <sys/syscall.h>

#include "tools/witness/run.h"

void export_constants(void)
{
    EXPORT(LINUX_CODE);
    EXPORT(LINUX_DATA);
    EXPORT(LEAF_RAW_STACK);
    EXPORT(RAW_STACK_KEY);
    EXPORT_AS(SYS_IOCTL, SYS_ioctl);
    EXPORT_AS(EVENT_ENABLE, PERF_EVENT_IOC_ENABLE);
    EXPORT_AS(EVENT_DISABLE, PERF_EVENT_IOC_DISABLE);
    EXPORT_AS(RUN_ENTRY, offsetof(struct run, entry));
    EXPORT_AS(RUN_STACK, offsetof(struct run, stack));
    EXPORT_AS(RUN_RSI, offsetof(struct run, rsi));
    EXPORT_AS(RUN_R15, offsetof(struct run, r15));
    EXPORT_AS(RUN_EVENT, offsetof(struct run, event));
    EXPORT_AS(RUN_PROGRESS, offsetof(struct run, progress));
    EXPORT_AS(RUN_RAW_ENTRIES, offsetof(struct run, raw_entries));
    EXPORT_AS(RUN_RAW_COUNT, offsetof(struct run, raw_count));
    EXPORT_AS(RUN_LAST_JUMP, offsetof(struct run, last_jump));
    EXPORT_AS(RUN_SIGNALLED, offsetof(struct run, signalled));
    EXPORT_AS(RUN_CALLER_STACK, offsetof(struct run, caller_stack));
}
