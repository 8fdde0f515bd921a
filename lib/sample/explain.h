/* A run of sample, trace or count in words, for the image and the host alike. */
#ifndef LIB_SAMPLE_EXPLAIN_H
#define LIB_SAMPLE_EXPLAIN_H

#include "lib/sample/sample.h"
#include "lib/verdict.h"

enum { POINT_NAME_SIZE = BENCH_NAME_SIZE + 32 };

/* The commands' names. */
extern const char *const method_names[METHOD_COUNT + 1];

const char *total_name(enum total total);

static inline bool bench_contains(const struct sample_bench *bench, uint64_t address)
{
    return address - bench->load_bias < bench->size;
}

/* Appends NAME+0x.. with the link-time address, or else the run-time address. */
void bench_add_address(struct text *text, const struct sample_bench *bench, uint64_t address);

void explain_session(const struct line_sink *sink, const struct sample_session *session);

/* Appends the benchmark's name, and in a sweep its argument. */
void point_add_name(struct text *text, const struct sample_session *session, const struct sample_bench *bench,
                    uint64_t arg);

/* What the repeat gave; after a crash or a time-out, also where, and the branches before. */
void explain_repeat(const struct line_sink *sink, const struct sample_session *session,
                    const struct sample_bench *bench, const struct sample_repeat *repeat);

/* Adds repeats up to a verdict. Start from a zeroed one with its `session` set. */
struct sample_tally {
    const struct sample_session *session;
    uint64_t samples, calls, left_out, cut;
    uint32_t repeats;
    enum repeat_ending worst;
    /* Names from point_add_name: the first with the worst ending, and the first of which every call was left out. */
    char worst_point[POINT_NAME_SIZE], spoilt_point[POINT_NAME_SIZE];
};

void sample_tally_add(struct sample_tally *tally, const struct sample_bench *bench, const struct sample_repeat *repeat);

/*
 * BROKEN after a crash or a time-out, or if some repeat had no undisturbed call; else DONE. `reason` also tells of a
 * full buffer, of having no samples, and of calls that were left out or cut.
 */
enum verdict sample_tally_verdict(const struct sample_tally *tally, struct text *reason);

#endif
