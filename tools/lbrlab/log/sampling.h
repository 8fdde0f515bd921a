/* The sampling run of a log. Samples stay packed, and are unpacked each time that they are gone through. */
#ifndef TOOLS_LOG_SAMPLING_H
#define TOOLS_LOG_SAMPLING_H

#include "lib/log/sample_records.h"
#include "tools/lbrlab/common/strings.h"

enum { LOG_MAX_REPEATS = MAX_MEASUREMENTS };

struct logged_repeat {
    struct log_repeat logged;
    uint32_t intact_samples;
    uint64_t intact_records;
};

struct packed_records {
    struct packed_record {
        uint32_t repeat_id;
        char *digits;
    } * items;
    size_t count;
};

/* Zero is empty. Without `has_session` the run did not sample. */
struct logged_sampling {
    bool has_session;
    struct sample_session session;
    bool synthetic; /* mispredicts and cycles come from the virtual LBR */
    bool has_bench[MAX_BENCHES];
    struct sample_bench benches[MAX_BENCHES];
    struct logged_repeat *repeats; /* in the order that they ran; after sampling_finish, each has its benchmark */
    size_t repeat_count;
    uint64_t intact_samples, intact_records;
    uint64_t lost_samples; /* of the repeats above */
    uint32_t lost_repeats; /* of which too little is left to say even how many samples they had */
    struct packed_records branch_records, sample_records;
};

/* Takes each of a log_visitor's other records, and fails as that function may. */
bool sampling_take(struct logged_sampling *sampling, const char *text, struct text *error);

struct sample_visitor {
    void (*sample)(void *context, const struct sample_repeat *repeat, const struct sample *sample);
    void *context;
};

/*
 * At the end of the run: counts what is intact and what is lost. That unpacks every sample, so `observer`, which may be
 * NULL, gets a first look at them for nothing.
 */
void sampling_finish(struct logged_sampling *sampling, const struct sample_visitor *observer);
void sampling_clear(struct logged_sampling *sampling);

/* Shows the intact samples in the order that they were taken. Addresses are run-time ones. */
void sampling_visit(const struct logged_sampling *sampling, const struct logged_repeat *repeat,
                    const struct sample_visitor *visitor);

/* A phrase about what was lost, or NULL if nothing was. */
const char *sampling_losses(const struct logged_sampling *sampling);

#endif
