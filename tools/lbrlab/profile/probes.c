#include "tools/lbrlab/profile/probes.h"

#include <stdlib.h>

#include "tools/lbrlab/profile/code.h"

enum { SEEN_BITS = 16 };

struct probe_search {
    struct process_table *processes;
    const struct key_map *objects;
    bool by_inode;
    struct key_map sets;
    uint64_t seen[1 << SEEN_BITS]; /* recent FROMs, which spares most look-ups */
};

/* An interrupt or an abort may leave from any instruction. Linux hides the kernel's addresses as 0. */
static bool needs_branch(const struct perf_stack *stack, size_t index)
{
    const struct perf_entry *entry = &stack->entries[index];
    const enum lbrlab_class recorded = recorded_class(stack, index);

    return entry->to != 0 && (entry->from | entry->to) >> 63 == 0 && recorded != LBRLAB_IRQ && recorded != LBRLAB_ABORT;
}

static void add_probe(struct probe_search *search, struct probe probe)
{
    const struct probe_key key = {.object = probe.mapping->object,
                                  .inode = search->by_inode ? probe.mapping->inode : 0};
    struct probe_set *set = key_map_get(&search->sets, &key, NULL);

    if (set->count == PROBES_PER_FILE)
        return;
    for (size_t i = 0; i < set->count; i++) {
        if (set->probes[i].from - set->probes[i].mapping->start == probe.from - probe.mapping->start)
            return;
    }
    set->probes[set->count++] = probe;
}

static void take_stack(void *context, const struct perf_stack *stack)
{
    struct probe_search *search = context;
    const struct address_space *space = process_table_find(search->processes, stack->pid, stack->time);
    const uint64_t salt = hash_word(0, (uintptr_t)space);

    for (size_t i = 0; i < stack->count; i++) {
        const struct perf_entry *entry = &stack->entries[i];
        const uint64_t key = entry->from ^ salt;
        uint64_t *seen = &search->seen[hash_word(0, key) >> (64 - SEEN_BITS)];

        if (*seen == key || !needs_branch(stack, i))
            continue;
        *seen = key;

        const struct object_mapping *mapping = process_table_mapping(search->processes, space, entry->from);

        if (mapping != NULL && key_map_find(search->objects, &mapping->object) != NULL)
            add_probe(search, (struct probe){.mapping = mapping, .from = entry->from, .to = entry->to});
    }
}

struct key_map gather_probes(struct stack_source *source, const struct key_map *objects, bool by_inode)
{
    struct probe_search *search = allocate(1, sizeof *search);

    search->processes = &source->processes;
    search->objects = objects;
    search->by_inode = by_inode;
    search->sets = KEY_MAP(struct probe_set, sizeof(struct probe_key));
    if (objects->count > 0)
        source_visit(source, &(struct stack_receiver){.stack = take_stack, .context = search}, NULL);

    const struct key_map sets = search->sets;

    free(search);
    return sets;
}

struct code_fit try_probes(const struct probe_set *set, struct object_file *candidate)
{
    struct code_fit fit = {.tried = set->count};

    for (const struct probe *probe = set->probes; probe < set->probes + set->count; probe++) {
        const struct place from = {.object = candidate,
                                   .address = program_link_address(candidate->file, probe->mapping, probe->from)};
        const enum lbrlab_class found = class_from_code(&from, &(struct place){.object = NULL}, probe->from, probe->to);

        fit.misfits += found == LBRLAB_IRQ || found == LBRLAB_UNKNOWN;
    }
    return fit;
}
