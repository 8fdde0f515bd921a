/* What a run says: everything to the log, and the gist to the screen. */
#ifndef KERNEL_REPORT_H
#define KERNEL_REPORT_H

#include "kernel/runner/batch.h"
#include "lib/check/tally.h"
#include "lib/log/writer.h"

struct report {
    const struct platform *platform;
    struct log_writer log;
    struct tally tally;
    uint32_t results;
    uint32_t failures_shown;
};

void report_begin(struct report *report, const struct platform *platform, const char *command);
void report_core(struct report *report, const struct core_evidence *core, const struct core_judgement *judgement);
void report_batch(struct report *report, uint32_t core_number, const struct lbr_caps *caps, const struct batch *batch);
/* Returns the verdict. */
enum verdict report_end(struct report *report, enum verdict verdict, const char *reason);

/* For lines that go to both the log and the screen. */
struct line_sink report_summary(struct report *report);

#endif
