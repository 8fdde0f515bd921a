#include "tools/lbrlab/commands/history/truncation.h"

/* What the sample's frame `index` is known by. Frame 0 is that of the ip, and frame n made record n - 1. */
static const void *frame_key(const struct flow_sample *sample, size_t index)
{
    if (index == 0)
        return sample->ip.symbol;

    const struct flow_branch *call = sample->records[index - 1].branch;

    return call->from.symbol != NULL ? (const void *)call->from.symbol : call;
}

static void note_callees(void *context, const struct flow_sample *sample)
{
    for (size_t i = 0; i < sample->count; i++) {
        const void *key = frame_key(sample, i);

        /* The ip may lie in the kernel, or have run on since the stack was frozen, so it is a TO that names its frame.
         */
        if (i == 0)
            key = sample->records->branch->to.symbol;
        if (key != NULL)
            key_map_get(context, &key, NULL);
    }
}

struct truncation find_truncation(struct recording *recording)
{
    const struct recording_facts *facts = recording_facts(recording);
    const uint32_t depth = facts->is_log ? facts->log->sampling.session.depth : facts->perf->depth;
    struct truncation truncation = {
        .depth = depth == 0 || facts->raw ? SIZE_MAX : depth,
        .callees = KEY_MAP(const void *, sizeof(const void *)),
    };

    if (facts->call_stack && !facts->raw)
        recording_visit(recording, &(struct flow_visitor){.sample = note_callees, .context = &truncation.callees});
    return truncation;
}

bool is_truncated(const struct truncation *truncation, const struct flow_sample *sample)
{
    const void *outermost = frame_key(sample, sample->count);

    return sample->count >= truncation->depth || key_map_find(&truncation->callees, &outermost) != NULL;
}
