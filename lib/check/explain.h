/* A judgement in words. */
#ifndef LIB_CHECK_EXPLAIN_H
#define LIB_CHECK_EXPLAIN_H

#include "lib/check/judge.h"

/* Appends one phrase: why the attempt was skipped or did not pass. Nothing after a pass. */
void explain_briefly(struct text *text, const struct evidence *evidence, const struct judgement *judgement);

/* For an attempt that ran and did not pass: the records beside ground truth, or the crash, and who disagrees. */
void explain_failure(const struct line_sink *sink, const struct lbr_caps *caps, const struct evidence *evidence,
                     const struct judgement *judgement);
/* Its first part and its last, for a caller that shows the stack in its own way. */
void explain_cause(const struct line_sink *sink, const struct evidence *evidence, const struct judgement *judgement);
void explain_replay(const struct line_sink *sink, const struct evidence *evidence);

/* What comes before a reading's value in hexadecimal. A value below 10 reads the same in decimal, and needs nothing. */
static inline const char *reading_prefix(uint64_t value)
{
    return value < 10 ? "" : "0x";
}

/* Receives something that was seen and not asserted. The name is stable, so that machines can be compared. */
struct observer {
    void (*observe)(void *context, const char *name, const char *value);
    void *context;
};

void list_observations(const struct observer *observer, const struct lbr_caps *caps, const struct evidence *evidence,
                       const struct judgement *judgement);

#endif
