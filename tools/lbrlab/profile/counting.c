#include "tools/lbrlab/profile/counting.h"

/* A stack has fewer records than this many bits can count. */
enum { COUNT_BITS = 16 };

struct record_counter counter_of(struct flow_graph *graph)
{
    return (struct record_counter){
        .graph = graph,
        .source = graph->source,
        .processes = KEY_MAP(struct flow_process, offsetof(struct flow_process, pid) + sizeof(uint32_t)),
    };
}

static void add_cycles(const struct graph_record *record, double weight)
{
    const uint16_t cycles = cycles_of(record->flags);
    const bool after_miss = is_mispredicted(record[1].flags);
    struct flow_block *block = record->block;

    cycle_tally_add(&record->branch->cycles, CYCLES_OWN + after_miss, cycles);
    cycle_tally_add(&record[1].branch->cycles, CYCLES_NEXT + after_miss, cycles);
    if (block == NULL)
        return;
    block->timed++;
    block->cycles += cycles;
    block->timed_after_miss += after_miss;
    block->cycles_after_miss += (uint64_t)cycles * after_miss;
    block->weight += weight * cycles;
}

static inline __attribute__((always_inline)) void fetch_counts(const struct graph_record *record)
{
    const size_t tally = offsetof(struct flow_branch, cycles);
    const size_t byte = tally + cycle_tally_offset(is_mispredicted(record[1].flags), cycles_of(record->flags));

    fetch_ahead(record[0].branch, offsetof(struct flow_branch, weights.taken));
    fetch_ahead(record[0].branch, record->block != NULL ? byte : offsetof(struct flow_branch, counts));
    fetch_ahead(record[1].branch, byte);
    fetch_ahead(record->block, 0);
}

/* Returns how many there were of each prediction, in a field of COUNT_BITS for each. */
static uint64_t add_records(const struct graph_record *records, size_t count, const double weights[PREDICTION_STATES],
                            bool is_cold)
{
    const double usual = weights[PREDICTED];
    uint64_t counts = 0;

    for (const struct graph_record *record = records; record < records + count; record++) {
        struct flow_branch *branch = record->branch;
        const enum branch_prediction prediction = prediction_of(record->flags);

        if (is_cold)
            fetch_counts(record + RECORDS_AHEAD);
        counts += UINT64_C(1) << COUNT_BITS * prediction;
        branch->weights.taken[prediction] += weights[prediction];
        if (record->block != NULL)
            record->block->counts[prediction]++;
        else
            branch->counts[prediction]++;
        if (record->flags & (ENTRY_IN_TRANSACTION | ENTRY_ABORTED)) {
            branch->in_transaction += (record->flags & ENTRY_IN_TRANSACTION) != 0;
            branch->aborts += (record->flags & ENTRY_ABORTED) != 0;
        }
        if (cycles_of(record->flags) != 0 && record + 1 < records + count)
            add_cycles(record, usual);
    }
    return counts;
}

static uint64_t count_unselected(const struct graph_record *records, size_t count)
{
    uint64_t counts = 0;

    for (const struct graph_record *record = records; record < records + count; record++)
        counts += (uint64_t)!record->branch->is_selected << COUNT_BITS * prediction_of(record->flags);
    return counts;
}

static struct flow_process *process_of(struct record_counter *counter, uint32_t pid, const char *name)
{
    const struct flow_process *latest = counter->latest_process;

    if (latest == NULL || latest->name != name || latest->pid != pid)
        counter->latest_process =
            key_map_get(&counter->processes, &(struct flow_process){.name = name, .pid = pid}, NULL);
    return counter->latest_process;
}

/* The records that were seen are no guess, so only the rest of their weight can be off. */
static void add_scatter(struct sum_scatter *scatter, uint64_t records, double weight, bool is_first)
{
    const double value = (double)records * weight, step = value - scatter->latest;

    if (!is_first && weight > 1)
        scatter->squares += step * step / 2 * (1 - 1 / weight);
    scatter->latest = value;
}

void counter_add(void *context, const struct weighed_stack *weighed)
{
    struct record_counter *counter = context;
    const struct stack_source *source = counter->source;
    const struct perf_stack *stack = &weighed->stack;
    const struct graph_record *records = weighed->records;
    const size_t count = weighed->count;
    const struct stack_weight weight = weighed->weight;
    struct flow_hit *hit = weighed->hit;
    struct flow_process *process = process_of(counter, stack->pid, weighed->thread_name);
    uint64_t packed = add_records(records, count, weight.each, weighed->is_cold), counts[PREDICTION_STATES];

    if (weighed->fell_past_start)
        records->branch->period_after += (double)stack->period;
    if (count > 0 && (source->facts.raw || times_oldest_record(&source->facts, stack)))
        cycle_tally_add(&records[count - 1].branch->cycles, CYCLES_OWN, cycles_of(records[count - 1].flags));
    if (source->options.selection.dsos.count > 0)
        packed -= count_unselected(records, count);
    for (size_t state = 0; state < PREDICTION_STATES; state++) {
        counts[state] = (uint16_t)(packed >> COUNT_BITS * state);
        process->counts[state] += counts[state];
        process->weights.taken[state] += (double)counts[state] * weight.each[state];
    }
    if (weighed->fell_in_selection) {
        hit->samples++;
        hit->period += stack->period;
        process->samples++;
        process->period += stack->period;
    }
    add_scatter(&counter->taken, total_count(counts), weight.each[PREDICTED], counter->samples == 0);
    add_scatter(&counter->mispredicted, counts[MISPREDICTED], weight.each[MISPREDICTED], counter->samples == 0);
    counter->samples++;
    counter->period += (double)stack->period;
    counter->doubt += weight.doubt;
}
