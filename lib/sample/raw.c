#include "lib/sample/raw.h"

#include "lib/sample/filter.h"

size_t raw_sample_size(const struct lbr_caps *caps)
{
    return sizeof(struct raw_sample) + sizeof(uint64_t) * caps->depth * (caps->info_msr != 0 ? 3 : 2);
}

void raw_sample_pack(struct raw_sample *raw, const struct lbr_caps *caps, const struct lbr_snapshot *snapshot)
{
    const size_t depth = caps->depth;

    raw->tos = snapshot->tos;
    for (size_t index = 0; index < depth; index++) {
        raw->values[index] = snapshot->entries[index].from;
        raw->values[depth + index] = snapshot->entries[index].to;
        if (caps->info_msr != 0)
            raw->values[2 * depth + index] = snapshot->entries[index].info;
    }
}

void raw_sample_unpack(struct lbr_snapshot *snapshot, const struct lbr_caps *caps, const struct raw_sample *raw)
{
    const size_t depth = caps->depth;

    snapshot->depth = caps->depth;
    snapshot->tos = raw->tos;
    for (size_t index = 0; index < depth; index++) {
        snapshot->entries[index] = (struct lbr_entry){
            .from = raw->values[index],
            .to = raw->values[depth + index],
            .info = caps->info_msr != 0 ? raw->values[2 * depth + index] : 0,
        };
    }
}

static enum lbrlab_class class_of(const struct sample_context *context, const struct lbr_record *record)
{
    struct lbrlab_branch branch = record_as_branch(record, NULL, 0);

    for (size_t i = 0; i < COUNT_OF(context->code); i++) {
        const struct code_range *range = &context->code[i];
        const uint64_t offset = record->from - range->address;

        if (offset < range->size) {
            branch.bytes = range->bytes + offset;
            branch.size = range->size - offset;
        }
    }
    /* The other handlers are not known here, and a list that lacks TO would say that it is none. */
    return lbrlab_classify_exact(&branch, &context->handler, record->to == context->handler.address).branch_class;
}

static bool enters_benchmark(const struct sample_context *context, const struct lbr_record *record)
{
    return record->from == LBR_HIDDEN_ADDRESS || record->from == context->resumes[0] ||
           record->from == context->resumes[1];
}

static void add_record(struct sample *sample, const struct sample_context *context, const struct lbr_record *record)
{
    sample->records[sample->count] = (struct sample_record){
        .from = record->from,
        .to = record->to,
        .branch_class = class_of(context, record),
        .cycles = record->cycles,
        .mispredicted = record->mispredicted,
        .in_transaction = record->in_transaction,
        .aborted = record->aborted,
    };
    sample->count += filter_accepts(context->filter, &sample->records[sample->count]);
}

void sample_from_stack(struct sample *sample, const struct sample_context *context, uint64_t ip,
                       const struct lbr_snapshot *snapshot)
{
    sample->ip = ip;
    sample->count = 0;
    sample->is_cut = false;
    for (uint32_t age = 0; age < snapshot->depth; age++) {
        const struct lbr_entry *entry = &snapshot->entries[snapshot_index(context->caps, snapshot, age)];
        const struct lbr_record record = record_decode(context->caps, entry);

        if (entry_is_empty(entry) || enters_benchmark(context, &record))
            return;
        if (record.to != context->handler.address || context->keep_event)
            add_record(sample, context, &record);
    }
}

static bool is_in_benchmark(const struct sample_context *context, uint64_t address)
{
    return address - context->code[0].address < context->code[0].size;
}

/*
 * Whether a full stack has every record of the benchmark's, which is `held` of them. TOS gives their number but for
 * whole rounds of the stack, and there was no further round unless enough branches were retired for one.
 */
static bool fits_exactly(const struct lbr_caps *caps, uint32_t held, const struct raw_sample *raw,
                         const struct raw_sample *empty)
{
    const uint32_t round = caps->architectural ? 1 : caps->depth;
    const uint64_t moved = (raw->tos - raw->call.tos_before) - (empty->tos - empty->call.tos_before);
    const uint64_t retired = (uint64_t)raw->call.branches - empty->call.branches;

    return empty->call.branches != 0 && (moved - held) % round == 0 && retired - held < round;
}

void sample_from_call(struct sample *sample, const struct sample_context *context, uint64_t entry,
                      const struct raw_sample *raw, const struct raw_sample *empty)
{
    struct lbr_snapshot snapshot;
    uint32_t age = 0;
    uint32_t held = 0;

    raw_sample_unpack(&snapshot, context->caps, raw);
    sample->ip = entry;
    sample->count = 0;
    for (; age < snapshot.depth; age++) {
        const struct lbr_entry *slot = &snapshot.entries[snapshot_index(context->caps, &snapshot, age)];
        const struct lbr_record record = record_decode(context->caps, slot);
        const bool from_inside = is_in_benchmark(context, record.from);
        const bool to_inside = is_in_benchmark(context, record.to);

        if (entry_is_empty(slot) || enters_benchmark(context, &record) || (to_inside && !from_inside))
            break;
        if (from_inside && held == 0 && sample->ip == entry)
            sample->ip = to_inside ? record.to : record.from;
        if (from_inside && to_inside) {
            add_record(sample, context, &record);
            held++;
        }
    }
    sample->is_cut = age == snapshot.depth && !fits_exactly(context->caps, held, raw, empty);
}
