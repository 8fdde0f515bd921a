/* What a run of sample, trace or count yields. The log stores these, so the enumerations' values are fixed. */
#ifndef LIB_SAMPLE_SAMPLE_H
#define LIB_SAMPLE_SAMPLE_H

#include "lib/lbr/exception.h"
#include "lib/lbr/identity.h"
#include "lib/lbr/perf_filter.h"
#include "lib/lbr/record.h"
#include "lib/sample/bench.h"

enum {
    EVENT_NAME_SIZE = 80,
    MAX_EVENTS = 32,
    MAX_REPEATS = 1000,
    MAX_MEASUREMENTS = 100000,
};

enum method {
    METHOD_SAMPLE = 0,
    METHOD_TRACE = 1,
    METHOD_COUNT = 2,
};

struct counted_event {
    char name[EVENT_NAME_SIZE];
    uint64_t select; /* its bits of IA32_PERFEVTSELx */
    uint32_t turn;   /* from 1 */
    uint32_t counter;
};

/* To those who read samples, a trace is sampled at every one of the event "calls". */
struct sample_session {
    enum method method;
    char event[EVENT_NAME_SIZE];
    uint64_t event_select;   /* the event's bits of IA32_PERFEVTSELx */
    uint8_t barred_counters; /* a bit for each general counter that cannot count it; not in the log */
    uint32_t period;         /* the mean */
    uint32_t jitter;         /* a period is at most this far from the mean */
    uint32_t filter;         /* enum branch_filter */
    uint32_t ring;           /* 0 or 3 */
    uint32_t depth;
    uint32_t repeats; /* for trace and count, these are calls */
    uint32_t warmups;
    bool has_mispredict; /* else a record is neither predicted nor mispredicted */
    bool has_cycles;
    uint32_t points; /* of the sweep; 0 without one */
    uint32_t event_count;
    struct counted_event events[MAX_EVENTS]; /* of count */
};

/* How many measurements each benchmark gets at each point. */
static inline uint32_t session_rounds(const struct sample_session *session)
{
    uint32_t rounds = session->method == METHOD_SAMPLE ? session->repeats : 1;

    for (uint32_t i = 0; i < session->event_count; i++)
        rounds = session->events[i].turn > rounds ? session->events[i].turn : rounds;
    return rounds;
}

struct sample_record {
    uint64_t from, to; /* run-time addresses */
    enum lbrlab_class branch_class;
    uint16_t cycles; /* 0 if not known */
    bool mispredicted;
    bool in_transaction;
    bool aborted;
};

struct sample {
    uint64_t ip; /* of a traced call: the last that is known, usually that of its return */
    uint32_t count;
    struct sample_record records[LBR_MAX_DEPTH]; /* newest first */
    bool is_cut;                                 /* a traced call whose oldest records the stack did not hold */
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

/* What a counter gave for one call, before anything is taken off. */
struct event_count {
    uint32_t event; /* of the session */
    uint64_t empty; /* the median for a benchmark that only returns */
    uint64_t least, median, most;
};

/* One of those three, less the cost of the empty benchmark. Noise must not make a count negative. */
static inline uint64_t net_count(const struct event_count *count, uint64_t gross)
{
    return gross > count->empty ? gross - count->empty : 0;
}

/*
 * One measurement of one benchmark at one point: a repeat of sample, all the calls of trace, or one turn of count.
 * Number 0 stands for bench_setup and the warm-up, and is logged only if they fail.
 */
struct sample_repeat {
    uint32_t bench;
    uint32_t number; /* from 1 */
    uint32_t point;  /* from 0 */
    uint64_t arg;
    enum repeat_ending ending;
    uint64_t calls;   /* of bench_main that returned */
    uint32_t samples; /* how many follow */
    uint32_t counted; /* a bit for each enum total that had a counter */
    uint64_t totals[TOTAL_COUNT];
    uint32_t smis;
    uint32_t left_out; /* calls of trace and count that an SMI or an NMI disturbed */
    uint32_t cut;      /* traced calls that lost their oldest records */
    uint32_t event_count;
    struct event_count counts[MAX_COUNTERS]; /* of count, if any call was kept */
    struct crash crash;                      /* after ENDING_CRASHED */
    struct sample last; /* after a crash or a time-out: where it was, and the branches that led there */
};

#endif
