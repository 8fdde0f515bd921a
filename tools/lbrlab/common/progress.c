#include "tools/lbrlab/common/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

enum {
    INTERVAL_MS = 250,
    LINE_WIDTH = 40,
};

static uint64_t now_ms(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

struct progress_line progress_begin(const char *activity)
{
    return (struct progress_line){isatty(STDERR_FILENO) ? activity : NULL, now_ms() + INTERVAL_MS, false};
}

void progress_show(struct progress_line *progress, uint64_t done, uint64_t total)
{
    if (progress->activity == NULL || total == 0 || now_ms() < progress->next_time)
        return;
    fprintf(stderr, "\rlbrlab: %s %3.0f%%", progress->activity, 100.0 * (double)done / (double)total);
    progress->next_time = now_ms() + INTERVAL_MS;
    progress->shown = true;
}

void progress_end(struct progress_line *progress)
{
    if (progress->shown)
        fprintf(stderr, "\r%*s\r", LINE_WIDTH, "");
    progress->shown = false;
}
