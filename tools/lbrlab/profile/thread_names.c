#include "tools/lbrlab/profile/thread_names.h"

#include "tools/lbrlab/common/array.h"

struct thread_name {
    uint32_t tid, parent;
    uint64_t time;
    size_t order;     /* in the file */
    const char *name; /* NULL for a fork, until the table is finished */
};

static void add_name(struct thread_names *table, struct thread_name name)
{
    name.order = table->count;
    APPEND(table->names, table->count, name);
}

void thread_names_set(struct thread_names *table, uint32_t tid, uint64_t time, const char *name)
{
    add_name(table, (struct thread_name){.tid = tid, .time = time, .name = intern(name)});
}

void thread_names_fork(struct thread_names *table, uint32_t tid, uint64_t time, uint32_t parent)
{
    add_name(table, (struct thread_name){.tid = tid, .parent = parent, .time = time});
}

static int compare_times(const void *left_item, const void *right_item)
{
    const struct thread_name *left = left_item, *right = right_item;

    if (left->time != right->time)
        return compare_numbers(left->time, right->time);
    return compare_numbers(left->order, right->order);
}

static int compare_names(const void *left_item, const void *right_item)
{
    const struct thread_name *left = left_item, *right = right_item;

    return left->tid != right->tid ? compare_numbers(left->tid, right->tid) : compare_times(left, right);
}

struct latest_name {
    uint64_t tid;
    const char *name;
    uint64_t from, until; /* the times at which it holds; the second is just past them */
};

void thread_names_finish(struct thread_names *table)
{
    table->latest = KEY_MAP(struct latest_name, sizeof(uint64_t));
    sort_array(table->names, table->count, sizeof *table->names, compare_times);
    for (size_t i = 0; i < table->count; i++) {
        struct thread_name *name = &table->names[i];
        const struct latest_name *parent = key_map_find(&table->latest, &(uint64_t){name->parent});

        if (name->name == NULL && parent != NULL)
            name->name = parent->name;
        ((struct latest_name *)key_map_get(&table->latest, &(uint64_t){name->tid}, NULL))->name = name->name;
    }
    key_map_clear(&table->latest);
    sort_array(table->names, table->count, sizeof *table->names, compare_names);
}

static bool is_not_after(const void *name, const void *key)
{
    return compare_names(name, key) <= 0;
}

static struct latest_name search(const struct thread_names *table, uint32_t tid, uint64_t time)
{
    const struct thread_name key = {.tid = tid, .time = time, .order = SIZE_MAX};
    const size_t count = count_before(&key, table->names, table->count, sizeof key, is_not_after);
    struct latest_name found = {.tid = tid, .until = UINT64_MAX};

    if (count > 0 && table->names[count - 1].tid == tid) {
        found.name = table->names[count - 1].name;
        found.from = table->names[count - 1].time;
    }
    if (count < table->count && table->names[count].tid == tid)
        found.until = table->names[count].time;
    if (found.name == NULL)
        found.name = tid == 0 ? intern("swapper") : intern_format(":%d", (int32_t)tid);
    return found;
}

const char *thread_names_find(struct thread_names *table, uint32_t tid, uint64_t time)
{
    if (table->last_asked == NULL || table->last_asked->tid != tid)
        table->last_asked = key_map_get(&table->latest, &(uint64_t){tid}, NULL);

    struct latest_name *latest = table->last_asked;

    if (time < latest->from || time >= latest->until)
        *latest = search(table, tid, time);
    return latest->name;
}

void thread_names_clear(struct thread_names *table)
{
    free(table->names);
    key_map_clear(&table->latest);
}
