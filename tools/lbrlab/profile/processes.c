#include "tools/lbrlab/profile/processes.h"

#include <stdlib.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/profile/mapped_objects.h"

enum { MOST_SEARCHED_SLOTS = 64 };

struct address_space {
    uint32_t pid, parent;
    uint64_t time;
    size_t order; /* in the file */
    enum perf_change_kind kind;
    struct object_mapping mapping;
    const struct address_space *before; /* whose mappings it also has */
    size_t version;                     /* of the table's index */
    size_t era;                         /* of the kernel */
};

struct kernel_mapping {
    uint64_t time;
    size_t order;
    struct object_mapping mapping;
};

struct kernel_era {
    uint64_t time;
    size_t version;
};

struct later_space {
    const struct address_space *original;
    size_t era;
    struct address_space space;
};

static void add_space(struct process_table *table, struct address_space space)
{
    space.order = table->space_count;
    APPEND(table->spaces, table->space_count, space);
}

void process_table_map(struct process_table *table, uint32_t pid, uint64_t time, const struct object_mapping *mapping)
{
    mapping->object->mapped = true;
    add_space(table, (struct address_space){.pid = pid, .time = time, .kind = CHANGE_MAPPING, .mapping = *mapping});
}

static void take_mapping(struct process_table *table, const struct perf_change *change)
{
    const struct object_mapping mapping = mapping_of_change(table->store, change);

    mapping.object->mapped = true;
    if (change->in_kernel)
        APPEND(table->kernel, table->kernel_count,
               (struct kernel_mapping){.time = change->time, .order = table->kernel_count, .mapping = mapping});
    else
        process_table_map(table, change->pid, change->time, &mapping);
}

void process_table_take(struct process_table *table, const struct perf_change *change)
{
    switch (change->kind) {
    case CHANGE_MAPPING:
    case CHANGE_KERNEL_SYMBOL:
        take_mapping(table, change);
        break;
    case CHANGE_FORK:
    case CHANGE_EXEC:
        add_space(table, (struct address_space){
                             .pid = change->pid, .parent = change->parent, .time = change->time, .kind = change->kind});
        break;
    case CHANGE_NEW_THREAD:
        thread_names_fork(&table->names, change->pid, change->time, change->parent);
        break;
    case CHANGE_THREAD_NAME:
        thread_names_set(&table->names, change->pid, change->time, change->path);
        break;
    case CHANGE_BUILD_ID:
        set_build_id(table->store, change);
        break;
    }
}

static int compare_times(const void *left_item, const void *right_item)
{
    const struct address_space *left = left_item, *right = right_item;

    if (left->time != right->time)
        return compare_numbers(left->time, right->time);
    return compare_numbers(left->order, right->order);
}

static int compare_spaces(const void *left_item, const void *right_item)
{
    const struct address_space *left = left_item, *right = right_item;

    if (left->pid != right->pid)
        return compare_numbers(left->pid, right->pid);
    return compare_times(left, right);
}

static bool is_not_after(const void *space, const void *key)
{
    return compare_spaces(space, key) <= 0;
}

/* The last of that process that does not come after `key`. */
static const struct address_space *search_spaces(const struct process_table *table, const struct address_space *key)
{
    const size_t count = count_before(key, table->spaces, table->space_count, sizeof *key, is_not_after);

    return count > 0 && table->spaces[count - 1].pid == key->pid ? &table->spaces[count - 1] : NULL;
}

static int compare_times_at(const void *left, const void *right)
{
    return compare_times(*(struct address_space *const *)left, *(struct address_space *const *)right);
}

static int compare_kernel_times(const void *left_item, const void *right_item)
{
    const struct kernel_mapping *left = left_item, *right = right_item;

    return left->time != right->time ? compare_numbers(left->time, right->time)
                                     : compare_numbers(left->order, right->order);
}

/*
 * The kernel's own mapping does not count: perf may stretch it over all that is loaded later. A needless era does no
 * harm, so a mapping that spans very many others is not searched to its end.
 */
static bool may_hide_other_code(const struct mapping_index *index, size_t version, const struct object_mapping *mapping)
{
    uint64_t address = mapping->start;

    for (size_t steps = 0; steps < MOST_SEARCHED_SLOTS; steps++) {
        const struct object_mapping *old = mapping_index_find(index, version, address);

        if (old != NULL && old->object->kind != OBJECT_KERNEL)
            return true;
        address = mapping_index_next_bound(index, address);
        if (address == 0 || address - mapping->start >= mapping->size)
            return false;
    }
    return true;
}

static void index_kernel(struct process_table *table)
{
    size_t *version = &table->kernel_version;

    sort_array(table->kernel, table->kernel_count, sizeof *table->kernel, compare_kernel_times);
    for (size_t i = 0; i < table->kernel_count; i++) {
        const struct kernel_mapping *next = &table->kernel[i];

        if (next->time > 0 && may_hide_other_code(&table->index, *version, &next->mapping)) {
            const struct kernel_era era = {.time = next->time, .version = *version};

            APPEND(table->eras, table->era_count, era);
            version = &table->eras[table->era_count - 1].version;
        }
        *version = mapping_index_add(&table->index, *version, &next->mapping);
    }
}

/* In order of time, each space comes after the one that it builds on. */
static void index_mappings(struct process_table *table)
{
    struct address_space **by_time = allocate(table->space_count, sizeof(struct address_space *));
    struct mapping_index *index = &table->index;

    for (size_t i = 0; i < table->space_count; i++) {
        by_time[i] = &table->spaces[i];
        mapping_index_announce(index, &table->spaces[i].mapping);
    }
    for (size_t i = 0; i < table->kernel_count; i++)
        mapping_index_announce(index, &table->kernel[i].mapping);
    mapping_index_seal(index);
    sort_array(by_time, table->space_count, sizeof(struct address_space *), compare_times_at);
    for (size_t i = 0; i < table->space_count; i++) {
        struct address_space *space = by_time[i];

        space->version = mapping_index_add(index, space->before != NULL ? space->before->version : 0, &space->mapping);
    }
    index_kernel(table);
    free(by_time);
}

/* Every link leads to an earlier change, so no file can make a ring of them. */
void process_table_finish(struct process_table *table)
{
    sort_array(table->spaces, table->space_count, sizeof *table->spaces, compare_spaces);
    for (size_t i = 0; i < table->space_count; i++) {
        struct address_space *space = &table->spaces[i];

        if (space->kind == CHANGE_MAPPING && i > 0 && space[-1].pid == space->pid)
            space->before = space - 1;
        else if (space->kind == CHANGE_FORK && space->parent != space->pid)
            space->before = search_spaces(
                table, &(struct address_space){.pid = space->parent, .time = space->time, .order = space->order});
    }
    index_mappings(table);
    table->later_spaces = KEY_MAP(struct later_space, offsetof(struct later_space, space));
    thread_names_finish(&table->names);
}

const char *process_table_name(struct process_table *table, uint32_t tid, uint64_t time)
{
    return thread_names_find(&table->names, tid, time);
}

static bool has_begun(const void *era, const void *time)
{
    return ((const struct kernel_era *)era)->time <= *(const uint64_t *)time;
}

static const struct address_space *space_in_era(struct process_table *table, const struct address_space *space,
                                                uint64_t time)
{
    const size_t era = count_before(&time, table->eras, table->era_count, sizeof *table->eras, has_begun);

    if (era == 0)
        return space;

    struct later_space *later =
        key_map_get(&table->later_spaces, &(struct later_space){.original = space, .era = era}, NULL);

    later->space = space != NULL ? *space : (struct address_space){0};
    later->space.era = era;
    return &later->space;
}

const struct address_space *process_table_find(struct process_table *table, uint32_t pid, uint64_t time)
{
    const struct address_space *last = table->last_found;

    if (last == NULL || last->pid != pid || last->time > time ||
        (last + 1 < table->spaces + table->space_count && last[1].pid == pid && last[1].time <= time))
        table->last_found = search_spaces(table, &(struct address_space){.pid = pid, .time = time, .order = SIZE_MAX});
    return space_in_era(table, table->last_found, time);
}

const struct object_mapping *process_table_mapping(const struct process_table *table, const struct address_space *space,
                                                   uint64_t address)
{
    const struct object_mapping *own = mapping_index_find(&table->index, space != NULL ? space->version : 0, address);

    const size_t kernel = space != NULL && space->era > 0 ? table->eras[space->era - 1].version : table->kernel_version;

    return own != NULL ? own : mapping_index_find(&table->index, kernel, address);
}

struct place process_table_locate(const struct process_table *table, const struct address_space *space,
                                  uint64_t address)
{
    const struct object_mapping *mapping = process_table_mapping(table, space, address);

    return mapping != NULL ? object_locate(mapping, address) : (struct place){.address = address};
}

void process_table_edit_mappings(struct process_table *table,
                                 void (*edit)(void *context, struct object_mapping *mapping), void *context)
{
    for (size_t i = 0; i < table->space_count; i++) {
        if (table->spaces[i].kind == CHANGE_MAPPING)
            edit(context, &table->spaces[i].mapping);
    }
}

void process_table_clear(struct process_table *table)
{
    mapping_index_clear(&table->index);
    thread_names_clear(&table->names);
    free(table->spaces);
    free(table->kernel);
    free(table->eras);
    key_map_clear(&table->later_spaces);
}
