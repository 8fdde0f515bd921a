#include "tools/lbrlab/profile/processes.h"

#include <stdlib.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/profile/mapped_objects.h"

struct address_space {
    uint32_t pid, parent;
    uint64_t time;
    size_t order; /* in the file */
    enum perf_change_kind kind;
    struct object_mapping mapping;
    const struct address_space *before; /* whose mappings it also has */
    size_t version;                     /* of the table's index */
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
        APPEND(table->kernel, table->kernel_count, mapping);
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
        mapping_index_announce(index, &table->kernel[i]);
    mapping_index_seal(index);
    sort_array(by_time, table->space_count, sizeof(struct address_space *), compare_times_at);
    for (size_t i = 0; i < table->space_count; i++) {
        struct address_space *space = by_time[i];

        space->version = mapping_index_add(index, space->before != NULL ? space->before->version : 0, &space->mapping);
    }
    for (size_t i = 0; i < table->kernel_count; i++)
        table->kernel_version = mapping_index_add(index, table->kernel_version, &table->kernel[i]);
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
    thread_names_finish(&table->names);
}

const char *process_table_name(struct process_table *table, uint32_t tid, uint64_t time)
{
    return thread_names_find(&table->names, tid, time);
}

const struct address_space *process_table_find(struct process_table *table, uint32_t pid, uint64_t time)
{
    const struct address_space *last = table->last_found;

    if (last == NULL || last->pid != pid || last->time > time ||
        (last + 1 < table->spaces + table->space_count && last[1].pid == pid && last[1].time <= time))
        table->last_found = search_spaces(table, &(struct address_space){.pid = pid, .time = time, .order = SIZE_MAX});
    return table->last_found;
}

const struct object_mapping *process_table_mapping(const struct process_table *table, const struct address_space *space,
                                                   uint64_t address)
{
    const struct object_mapping *own = mapping_index_find(&table->index, space != NULL ? space->version : 0, address);

    return own != NULL ? own : mapping_index_find(&table->index, table->kernel_version, address);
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
}
