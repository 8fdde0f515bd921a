#include "tools/lbrlab/profile/errata.h"

#include "lib/lbr/layout.h"
#include "tools/lbrlab/profile/code.h"
#include "tools/lbrlab/profile/kernel_code.h"

uint32_t traits_of_recorded_cpu(const struct recording_facts *facts)
{
    const struct cpu_identity *identity = &facts->log->identity;
    const struct lbr_layout *layout = facts->perf->layout;

    if (facts->is_log && facts->log->has_identity && identity_is_intel(identity) && identity_family(identity) == 6)
        layout = layout_by_model(identity_model(identity));
    return layout != NULL ? layout->traits : 0;
}

bool has_every_branch(const struct stack_source *source, const struct perf_stack *stack)
{
    return filter_keeps_every_branch(source->facts.is_log ? source->facts.filter
                                                          : source->perf.attributes[stack->event].event.filter);
}

/* The kernel patches itself, so its file refutes nothing. */
static bool has_true_code(const struct place *place)
{
    return object_code_kind(place->object) != CODE_NONE && !is_patched(place->object);
}

static bool is_in_kernel(uint64_t address)
{
    return address > INT64_MAX;
}

/* For two places in one program, between which no interrupt leads. */
static bool leads_to(const struct place *from, const struct place *to, const struct perf_entry *entry)
{
    size_t size;

    return object_code(from->object, from->address, &size) != NULL &&
           class_from_code(from, to, entry->from, entry->to) != LBRLAB_IRQ;
}

bool has_wrong_source(struct flow_graph *graph, const struct address_space *space, const struct perf_stack *stack)
{
    const struct process_table *processes = &graph->source->processes;
    const struct perf_entry *newest = stack->entries;

    if (!(graph->source->facts.traits & ERRATUM_BJ94) || graph->raw || stack->count == 0 ||
        newest->flags & ENTRY_ABORTED || is_in_kernel(newest->from | newest->to))
        return false;

    const struct place to = process_table_locate(processes, space, newest->to);

    if (!has_true_code(&to))
        return false;

    const struct place from = process_table_locate(processes, space, newest->from);

    if (from.object == to.object && !leads_to(&from, &to, newest))
        return true;
    if (stack->count == 1 || !has_every_branch(graph->source, stack))
        return false;

    const struct place start = process_table_locate(processes, space, newest[1].to);

    return has_true_code(&start) && !graph_block_code(graph, space, newest[1].to, newest->from).is_possible;
}
