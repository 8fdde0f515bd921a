/* A sampling run in words, for the image and the host alike. */
#ifndef LIB_SAMPLE_EXPLAIN_H
#define LIB_SAMPLE_EXPLAIN_H

#include "lib/sample/sample.h"
#include "lib/verdict.h"

const char *total_name(enum total total);

static inline bool bench_contains(const struct sample_bench *bench, uint64_t address)
{
    return address - bench->load_bias < bench->size;
}

/* Appends NAME+0x.. with the link-time address, or else the run-time address. */
void bench_add_address(struct text *text, const struct sample_bench *bench, uint64_t address);

void explain_session(const struct line_sink *sink, const struct sample_session *session);

/* A line with the repeat's samples and totals; after a crash or a time-out, also where, and the branches before. */
void explain_repeat(const struct line_sink *sink, const struct sample_bench *bench, const struct sample_repeat *repeat);

/* Adds repeats up to a verdict. Start from a zeroed one. */
struct sample_tally {
    uint64_t samples;
    uint32_t repeats;
    enum repeat_ending worst;
    char worst_bench[BENCH_NAME_SIZE];
};

void sample_tally_add(struct sample_tally *tally, const struct sample_bench *bench, const struct sample_repeat *repeat);

/* BROKEN after a crash or a time-out, else DONE. `reason` also tells of a full buffer, or of having no samples. */
enum verdict sample_tally_verdict(const struct sample_tally *tally, struct text *reason);

#endif
