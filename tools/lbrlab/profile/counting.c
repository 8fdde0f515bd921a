#include "tools/lbrlab/profile/counting.h"

#include "tools/lbrlab/profile/weighting.h"

struct record_counter counter_of(struct flow_graph *graph)
{
    return (struct record_counter){
        .graph = graph,
        .processes = KEY_MAP(struct flow_process, offsetof(struct flow_process, pid) + sizeof(uint32_t)),
    };
}

static void add_to_block(struct flow_block *block, uint32_t flags, bool after_miss, double weight)
{
    const uint32_t cycles = cycles_of(flags);

    block->counts[prediction_of(flags)]++;
    if (cycles == 0)
        return;
    block->timed++;
    block->cycles += cycles;
    block->timed_after_miss += after_miss;
    block->cycles_after_miss += (uint64_t)cycles * after_miss;
    block->weight += weight * cycles;
}

/* Goes from the oldest to the newest. `counts` gets the selected records. */
static void add_records(const struct graph_record *records, size_t count, double weight, bool oldest_is_timed,
                        uint64_t counts[PREDICTION_STATES])
{
    struct flow_branch *before = NULL;
    bool after_miss = false;

    for (const struct graph_record *record = records + count; record-- > records;) {
        struct flow_branch *branch = record->branch;
        const enum branch_prediction prediction = prediction_of(record->flags);
        const uint16_t cycles = cycles_of(record->flags);

        counts[prediction] += branch->is_selected;
        branch->counts[prediction]++;
        branch->weights.taken[prediction] += weight;
        if (record->flags & (ENTRY_IN_TRANSACTION | ENTRY_ABORTED)) {
            branch->in_transaction += (record->flags & ENTRY_IN_TRANSACTION) != 0;
            branch->aborts += (record->flags & ENTRY_ABORTED) != 0;
        }
        if (record->block != NULL)
            add_to_block(record->block, record->flags, after_miss, weight);
        else
            branch->without_block++;
        if (cycles != 0 && (before != NULL || oldest_is_timed))
            cycle_tally_add(&branch->cycles, CYCLES_OWN + after_miss, cycles);
        if (cycles != 0 && before != NULL)
            cycle_tally_add(&before->cycles, CYCLES_NEXT + after_miss, cycles);
        before = branch;
        after_miss = prediction == MISPREDICTED;
    }
}

static struct flow_process *process_of(struct record_counter *counter, const struct perf_stack *stack)
{
    const char *name = thread_name_of(counter->graph->source, stack);
    const struct flow_process *latest = counter->latest_process;

    if (latest == NULL || latest->name != name || latest->pid != stack->pid)
        counter->latest_process =
            key_map_get(&counter->processes, &(struct flow_process){.name = name, .pid = stack->pid}, NULL);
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

void counter_add(struct record_counter *counter, const struct address_space *space, const struct perf_stack *stack,
                 const struct graph_record *records, size_t count)
{
    const struct stack_source *source = counter->graph->source;
    const struct stack_weight weight = weigh_stack(&source->facts, stack, records, count);
    struct flow_hit *hit = graph_find_hit(counter->graph, space, stack->ip);
    struct flow_process *process = process_of(counter, stack);
    uint64_t counts[PREDICTION_STATES] = {0};

    add_records(records, count, weight.each, source->facts.raw || !holds_whole_period(&source->facts, stack), counts);
    if (count > 0)
        records->branch->period_after += (double)stack->period;
    for (size_t state = 0; state < PREDICTION_STATES; state++) {
        process->counts[state] += counts[state];
        process->weights.taken[state] += (double)counts[state] * weight.each;
    }
    if (selects_object(&source->options.selection, hit->ip.object)) {
        hit->samples++;
        hit->period += stack->period;
        process->samples++;
        process->period += stack->period;
    }
    add_scatter(&counter->taken, total_count(counts), weight.each, counter->samples == 0);
    add_scatter(&counter->mispredicted, counts[MISPREDICTED], weight.each, counter->samples == 0);
    counter->samples++;
    counter->period += (double)stack->period;
    counter->doubt += weight.doubt;
}
