/* Writes a sampling run into a log, between log_core and log_end. A lost line takes only its own samples. */
#ifndef LIB_LOG_SAMPLES_H
#define LIB_LOG_SAMPLES_H

#include "lib/log/packing.h"
#include "lib/log/sample_records.h"
#include "lib/log/writer.h"

/* Gives sample `index` of a repeat. The writer goes through them twice, in order. */
struct sample_source {
    void (*get)(void *context, uint32_t index, struct sample *sample);
    void *context;
};

/* The writer's working memory, about 350 KiB. Start from a zeroed one. */
struct sample_writer {
    struct log_writer *log;
    uint32_t depth;
    struct log_repeat repeat; /* the latest */
    struct bench_dictionary {
        uint32_t id;            /* of the repeat that sent it */
        uint64_t missed_saving; /* in bits: what a newer one would have saved so far */
        struct dictionary dictionary;
    } dictionaries[MAX_BENCHES];
    struct branch_counts counts;
    struct bit_writer bits;
    struct sample sample;
    uint32_t sample_index;
};

/* Called in this order: the session, each benchmark, then each repeat. */
void log_session(struct sample_writer *writer, struct log_writer *log, const struct sample_session *session);
void log_bench(struct sample_writer *writer, const struct sample_bench *bench);
void log_repeat(struct sample_writer *writer, const struct sample_repeat *repeat, const struct sample_source *source);

#endif
