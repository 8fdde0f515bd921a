#include "tools/lbrlab/profile/fit.h"

#include <stdlib.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/profile/code.h"
#include "tools/lbrlab/profile/source.h"

enum {
    PROBES_PER_OBJECT = 32,
    SEEN_BITS = 16,
};

struct fit_probe {
    const struct object_mapping *mapping;
    uint64_t from, to;
};

struct object_probes {
    const struct object_file *object;
    size_t count;
    struct fit_probe probes[PROBES_PER_OBJECT];
};

struct probe_search {
    struct stack_source *source;
    uint64_t seen[1 << SEEN_BITS]; /* recent FROMs, which spares most look-ups */
};

/* An interrupt or an abort may leave from any instruction. Linux hides the kernel's addresses as 0. */
static bool needs_branch(const struct stack_source *source, const struct perf_entry *entry)
{
    const enum lbrlab_class recorded = source_class_of(source, entry->flags);

    return entry->to != 0 && (entry->from | entry->to) >> 63 == 0 && recorded != LBRLAB_IRQ && recorded != LBRLAB_ABORT;
}

static void add_probe(struct key_map *by_object, struct fit_probe probe)
{
    struct object_probes *known = key_map_get(by_object, &probe.mapping->object, NULL);

    if (known->count == PROBES_PER_OBJECT)
        return;
    for (size_t i = 0; i < known->count; i++) {
        if (known->probes[i].from == probe.from)
            return;
    }
    known->probes[known->count++] = probe;
}

static void gather(void *context, const struct perf_stack *stack)
{
    struct probe_search *search = context;
    struct stack_source *source = search->source;
    const struct address_space *space = process_table_find(&source->processes, stack->pid, stack->time);

    for (size_t i = 0; i < stack->count; i++) {
        const struct perf_entry *entry = &stack->entries[i];
        const uint64_t key = entry->from ^ (uint64_t)stack->pid << 40;
        uint64_t *seen = &search->seen[key * 0x9e3779b97f4a7c15 >> (64 - SEEN_BITS)];

        if (*seen == key || !needs_branch(source, entry))
            continue;
        *seen = key;

        const struct object_mapping *mapping = process_table_mapping(&source->processes, space, entry->from);

        if (mapping != NULL && mapping->object->kind == OBJECT_PROGRAM && !build_id_is_set(&mapping->object->build_id))
            add_probe(&source->probes.by_object, (struct fit_probe){mapping, entry->from, entry->to});
    }
}

static void gather_all(struct stack_source *source)
{
    struct probe_search *search = must_have(calloc(1, sizeof *search));

    search->source = source;
    source->probes = (struct fit_probes){true, KEY_MAP(struct object_probes, sizeof(struct object_file *))};
    source_visit(source, &(struct stack_receiver){gather, search}, NULL);
    free(search);
}

struct code_fit fit_test(void *context, struct object_file *object)
{
    struct stack_source *source = context;
    struct code_fit fit = {0};

    if (object->kind != OBJECT_PROGRAM || object_code_kind(object) == CODE_NONE)
        return fit;
    if (!source->probes.gathered)
        gather_all(source);

    const struct object_probes *known = key_map_find(&source->probes.by_object, &object);

    for (; known != NULL && fit.tried < known->count; fit.tried++) {
        const struct fit_probe *probe = &known->probes[fit.tried];
        const struct place from = object_locate(probe->mapping, probe->from);
        const enum lbrlab_class found = class_from_code(&from, probe->from, probe->to);

        fit.misfits += found == LBRLAB_IRQ || found == LBRLAB_UNKNOWN;
    }
    return fit;
}
