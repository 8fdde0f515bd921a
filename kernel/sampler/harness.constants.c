#include "arch/constants.h"

#include "kernel/sampler/harness.h"

void export_constants(void)
{
    EXPORT(MAX_COUNTERS);
    EXPORT_AS(HARNESS_CALLS, offsetof(struct harness_frame, calls));
    EXPORT_AS(HARNESS_CALLS_LEFT, offsetof(struct harness_frame, calls_left));
    EXPORT_AS(HARNESS_FUNCTION, offsetof(struct harness_frame, function));
    EXPORT_AS(HARNESS_BEFORE, offsetof(struct harness_frame, before));
    EXPORT_AS(HARNESS_ARG, offsetof(struct harness_frame, arg));
    EXPORT_AS(HARNESS_COUNTER_COUNT, offsetof(struct harness_frame, counter_count));
    EXPORT_AS(HARNESS_COUNTERS, offsetof(struct harness_frame, counters));
    EXPORT_AS(HARNESS_STARTS, offsetof(struct harness_frame, starts));
    EXPORT_AS(HARNESS_ENDS, offsetof(struct harness_frame, ends));

    EXPORT_AS(HARNESS_STATE_SIZE, sizeof(struct harness_state));
    EXPORT_AS(HARNESS_STOP_COUNTING, offsetof(struct harness_state, stop_counting));
    EXPORT_AS(HARNESS_THAW, offsetof(struct harness_state, thaw));
    EXPORT_AS(HARNESS_PMI_RESUME_COUNT, offsetof(struct harness_state, pmi_resume_count));
    EXPORT_AS(HARNESS_PASSED_OVER, offsetof(struct harness_state, passed_over));
}
