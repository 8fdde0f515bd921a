#include "arch/constants.h"

#include "kernel/sampler/harness.h"

void export_constants(void)
{
    EXPORT_AS(HARNESS_CALLS, offsetof(struct harness_frame, calls));
    EXPORT_AS(HARNESS_FUNCTION, offsetof(struct harness_frame, function));
    EXPORT_AS(HARNESS_CALL_LIMIT, offsetof(struct harness_frame, call_limit));
}
