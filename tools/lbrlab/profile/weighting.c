#include "tools/lbrlab/profile/weighting.h"

#include <math.h>

#include "tools/lbrlab/common/numbers.h"

enum {
    LONG_BLOCK_FACTOR = 4, /* times the mean */
    /* A start with fewer samples than either is left out of the test for long blocks. */
    LEAST_SAMPLES = 4,
    MOST_STARTS = 200,
};

/* The blocks that start at one place. */
struct block_start {
    struct object_file *object;
    uint64_t address;
    double period;       /* of the samples that fell in them */
    double runs, events; /* going by the weights */
};

/* 0 if it is not known. */
static uint32_t events_in(enum event_kind event, const struct flow_block *block, uint32_t cycles)
{
    if (block == NULL || !block->is_possible)
        return 0;
    if (counts_time(event))
        return cycles;
    return event == EVENT_INSTRUCTIONS ? block->instructions : event == EVENT_BRANCHES ? block->branches : 0;
}

static struct stack_weight evenly(double each, double doubt)
{
    return (struct stack_weight){.each = {each, each, each}, .doubt = doubt};
}

struct stack_weight weigh_stack(const struct recording_facts *facts, const struct perf_stack *stack,
                                const struct graph_record *records, size_t count)
{
    const double period = (double)stack->period;
    uint64_t events = 0, events_after_miss = 0;
    size_t known = 0, known_after_miss = 0;

    if (holds_whole_period(facts, stack))
        return evenly(1, count == 0 ? period : 0);
    if (count > 0 && facts->event_kind == EVENT_TAKEN_BRANCHES)
        return evenly(period / (double)count, 0);
    for (const struct graph_record *record = records; record + 1 < records + count; record++) {
        const uint32_t more = events_in(facts->event_kind, record->block, cycles_of(record->flags));
        const bool after_miss = is_mispredicted(record[1].flags);

        fetch_ahead(record[RECORDS_FAR_AHEAD].block, 0);
        events += more;
        known += more != 0;
        events_after_miss += (uint64_t)more * after_miss;
        known_after_miss += (more != 0) & after_miss;
    }
    if (known == 0)
        return evenly(0, period);

    /* The other records, such as the oldest, are taken to span as many events as the known ones do on average. */
    const double mean = ratio_of(events, known), span = mean * (double)count;
    struct stack_weight weight = evenly(period / span, period * ratio_of(count - 1 - known, count - 1));

    weight.span = span;
    if (counts_time(facts->event_kind))
        weight.penalty = (double)events_after_miss - mean * (double)known_after_miss;
    return weight;
}

double block_runs(const struct flow_block *block)
{
    const struct flow_branch *last = block->last;

    return total_weight(&last->weights) *
           ratio_of(flow_block_count(block), flow_branch_count(last) - last->without_block);
}

/* Returns the weight of all records. */
static double find_busy_starts(const struct flow_graph *graph, double least_period, struct key_map *starts)
{
    double taken = 0;

    for (size_t i = 0; i < graph->branches.count; i++) {
        const struct flow_branch *branch = key_map_item(&graph->branches, i);

        taken += total_weight(&branch->weights);
        if (branch->period_after >= least_period)
            key_map_get(starts, &branch->to, NULL);
    }
    for (size_t i = 0; i < graph->branches.count && starts->count > 0; i++) {
        const struct flow_branch *branch = key_map_item(&graph->branches, i);
        struct block_start *start = key_map_find(starts, &branch->to);

        if (start != NULL)
            start->period += branch->period_after;
    }
    return taken;
}

static void add_blocks_to_starts(const struct flow_graph *graph, struct key_map *starts)
{
    for (size_t i = 0; i < graph->block_count && starts->count > 0; i++) {
        const struct flow_block *block = graph_block(graph, i);
        const struct place place = {.object = flow_block_end(block)->object,
                                    .address = flow_block_start_address(block)};
        struct block_start *start = block->is_possible ? key_map_find(starts, &place) : NULL;
        const enum event_kind event = graph->source->facts.event_kind;

        if (start == NULL)
            continue;
        start->runs += block_runs(block);
        start->events += block_runs(block) *
                         (counts_time(event) ? ratio_of(block->cycles, block->timed) : events_in(event, block, 0));
    }
}

/*
 * A sample falls in a block that starts at its newest TO, so the samples alone say how many events the blocks from
 * there had. Skid makes that useless for short blocks. For long ones, and those that no stack shows, the weights must
 * agree.
 */
static bool misses_long_blocks(const struct flow_graph *graph, double period, uint64_t samples)
{
    struct key_map starts = KEY_MAP(struct block_start, offsetof(struct block_start, period));
    const double taken =
        find_busy_starts(graph, period * fmax(1.0 / MOST_STARTS, LEAST_SAMPLES / (double)samples), &starts);
    double sampled = 0, weighed = 0;

    add_blocks_to_starts(graph, &starts);
    for (size_t i = 0; i < starts.count; i++) {
        const struct block_start *start = key_map_item(&starts, i);

        if (start->events * taken >= LONG_BLOCK_FACTOR * period * start->runs) {
            sampled += start->period / period;
            weighed += start->events / period;
        }
    }
    key_map_clear(&starts);

    const double chance = 3 * sqrt(fabs(sampled * (1 - sampled)) / (double)samples);

    /* What the long blocks lack, the others have too much. The tolerance is that of the larger part. */
    return sampled - weighed > fmax(TOLERANCE_PERCENT / 100.0 * fmax(sampled, 1 - sampled), chance);
}

enum weighting judge_weights(const struct flow_graph *graph, double period, double doubt, uint64_t samples)
{
    const struct recording_facts *facts = &graph->source->facts;
    const enum event_kind event = facts->event_kind;

    if (facts->raw)
        return UNWEIGHTED_RAW;
    if (!facts->has_blocks)
        return UNWEIGHTED_FILTERED;
    if (period == 0 || 100 * doubt > TOLERANCE_PERCENT * period)
        return !has_span(event) ? UNWEIGHTED_EVENT : counts_time(event) ? UNWEIGHTED_NO_CYCLES : UNWEIGHTED_NO_CODE;
    return has_span(event) && misses_long_blocks(graph, period, samples) ? UNWEIGHTED_LONG_BLOCKS : WEIGHTED;
}

#define OF_RECORDS "Shares are of the records, not of the whole run, since "

const char *weighting_sentence(enum weighting weighting)
{
    static const char *const sentences[] = {
        [WEIGHTED] = "Shares and rates are estimates for the whole run. Counts are of the records.",
        [UNWEIGHTED_RAW] = "Shares are of the records, as in perf.",
        [UNWEIGHTED_FILTERED] = OF_RECORDS "not every taken branch was recorded.",
        [UNWEIGHTED_EVENT] = OF_RECORDS "a stack does not show how many of these events it spans.",
        [UNWEIGHTED_NO_CYCLES] = OF_RECORDS "they lack cycle counts; sample taken branches.",
        [UNWEIGHTED_NO_CODE] = OF_RECORDS "too little of the code is known; name the binaries.",
        [UNWEIGHTED_LONG_BLOCKS] =
            OF_RECORDS "the stacks miss long blocks that the samples fell in; sample taken branches.",
    };

    return sentences[weighting];
}
