/* What a sampling run yields. The log stores these, so the enumerations' values are fixed. */
#ifndef LIB_SAMPLE_SAMPLE_H
#define LIB_SAMPLE_SAMPLE_H

#include "lib/lbr/exception.h"
#include "lib/lbr/perf_filter.h"
#include "lib/lbr/record.h"
#include "lib/sample/bench.h"

enum { EVENT_NAME_SIZE = 80 };

struct sample_session {
    char event[EVENT_NAME_SIZE];
    uint64_t event_select; /* the event's bits of IA32_PERFEVTSELx */
    uint32_t period;       /* the mean */
    uint32_t jitter;       /* a period is at most this far from the mean */
    uint32_t filter;       /* enum branch_filter */
    uint32_t ring;         /* 0 or 3 */
    uint32_t depth;
    uint32_t repeats, warmups;
    bool has_mispredict; /* else a record is neither predicted nor mispredicted */
    bool has_cycles;
};

struct sample_record {
    uint64_t from, to; /* run-time addresses */
    enum lbrlab_class branch_class;
    uint16_t cycles; /* 0 if not known */
    bool mispredicted;
    bool in_transaction;
    bool aborted;
};

struct sample {
    uint64_t ip;
    uint32_t count;
    struct sample_record records[LBR_MAX_DEPTH]; /* newest first */
};

enum total {
    TOTAL_CYCLES = 0,
    TOTAL_INSTRUCTIONS = 1,
    TOTAL_BRANCHES = 2,
    TOTAL_MISPREDICTS = 3,
    TOTAL_COUNT,
};

/* From best to worst. A run is summed up by the worst of its repeats. */
enum repeat_ending {
    ENDING_RETURNED = 0,
    ENDING_ENOUGH_SAMPLES = 1,
    ENDING_BUFFER_FULL = 2,
    ENDING_TIMED_OUT = 3,
    ENDING_CRASHED = 4,
    ENDING_COUNT,
};

static inline bool ending_is_broken(enum repeat_ending ending)
{
    return ending == ENDING_TIMED_OUT || ending == ENDING_CRASHED;
}

/* One repeat of one benchmark. Number 0 stands for bench_setup and the warm-up, and is logged only if they fail. */
struct sample_repeat {
    uint32_t bench;
    uint32_t number; /* from 1 */
    enum repeat_ending ending;
    uint64_t calls;   /* of bench_main that returned */
    uint32_t samples; /* how many follow */
    uint32_t counted; /* a bit for each enum total that had a counter */
    uint64_t totals[TOTAL_COUNT];
    uint32_t smis;
    struct crash crash; /* after ENDING_CRASHED */
    struct sample last; /* after a crash or a time-out: where it was, and the branches that led there */
};

#endif
