/* A benchmark, as the log describes it. */
#ifndef LIB_SAMPLE_BENCH_H
#define LIB_SAMPLE_BENCH_H

#include <stdbool.h>
#include <stdint.h>

enum {
    MAX_BENCHES = 4,
    BENCH_NAME_SIZE = 64,
    MAX_BUILD_ID_SIZE = 32,
};

struct sample_bench {
    uint32_t number; /* from 0 */
    char name[BENCH_NAME_SIZE];
    bool built_in;
    uint32_t build_id_size;
    uint8_t build_id[MAX_BUILD_ID_SIZE];
    uint64_t load_bias; /* a run-time address less this is a link-time one */
    uint64_t size;      /* of the loaded program; other addresses are the harness's, whose loop calls bench_main */
};

#endif
