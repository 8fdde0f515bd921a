#include "tools/lbrlab/perfdata/stack.h"

#include "lib/sample/explain.h"

enum { FIRST_PID = 100 };

enum lbrlab_class recorded_class(const struct perf_stack *stack, size_t index)
{
    const uint64_t flags = stack->entries[index].flags;
    const unsigned type = type_of(flags);

    if (stack->classes != NULL)
        return stack->classes[index];
    if (flags & ENTRY_ABORTED)
        return LBRLAB_ABORT;
    if (type == TYPE_COND_CALL || type == TYPE_COND_RET)
        return type == TYPE_COND_CALL ? LBRLAB_CALL : LBRLAB_RET;
    if (type == TYPE_EXTENDED && new_type_of(flags) <= NEW_TYPE_LAST_FAULT)
        return LBRLAB_IRQ;
    return type <= LBRLAB_IRQ ? (enum lbrlab_class)type : LBRLAB_UNKNOWN;
}

uint32_t pid_of_bench(const struct sample_bench *bench)
{
    return FIRST_PID + bench->number;
}

static uint64_t link_address(const struct sample_bench *bench, uint64_t address)
{
    return bench_contains(bench, address) ? address - bench->load_bias : address;
}

static uint64_t flags_of(const struct sample_session *session, const struct sample_record *record)
{
    const uint64_t type = record->branch_class <= LBRLAB_IRQ ? record->branch_class : LBRLAB_UNKNOWN;
    uint64_t flags = (uint64_t)record->cycles << ENTRY_CYCLES_SHIFT | type << ENTRY_TYPE_SHIFT;

    if (session->has_mispredict)
        flags |= record->mispredicted ? ENTRY_MISPREDICTED : ENTRY_PREDICTED;
    return flags | (record->in_transaction ? ENTRY_IN_TRANSACTION : 0) | (record->aborted ? ENTRY_ABORTED : 0);
}

/* Haswell may record an abort twice, the newer copy without its flag. Linux drops that copy too. */
static bool repeats_abort(const struct sample *sample, size_t index)
{
    const struct sample_record *record = &sample->records[index], *older = record + 1;

    return index + 1 < sample->count && older->aborted && !record->aborted && record->from == older->from &&
           record->to == older->to;
}

void convert_sample(struct converted_sample *converted, const struct sample_session *session,
                    const struct sample_bench *bench, const struct sample *sample)
{
    converted->stack = (struct perf_stack){
        .ip = link_address(bench, sample->ip),
        .period = session->period,
        .pid = pid_of_bench(bench),
        .tid = pid_of_bench(bench),
        .cpu = PERF_NO_CPU,
        .copies = 1,
        .is_cut = sample->is_cut,
        .entries = converted->entries,
        .classes = converted->classes,
    };
    for (size_t i = 0; i < sample->count; i++) {
        const struct sample_record *record = &sample->records[i];

        if (repeats_abort(sample, i))
            continue;
        converted->entries[converted->stack.count] = (struct perf_entry){
            .from = link_address(bench, record->from),
            .to = link_address(bench, record->to),
            .flags = flags_of(session, record),
        };
        converted->classes[converted->stack.count++] =
            record->branch_class < LBRLAB_CLASS_LIMIT ? record->branch_class : LBRLAB_UNKNOWN;
    }
}
