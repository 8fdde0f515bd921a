#include "tools/lbrlab/profile/place_order.h"

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/key_map.h"

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
};

/* The items of one file. */
struct object_run {
    struct object_file *object;
    size_t count, end;
};

static int compare_runs(const void *left, const void *right)
{
    return place_compare(&(struct place){.object = (*(const struct object_run *const *)left)->object},
                         &(struct place){.object = (*(const struct object_run *const *)right)->object});
}

static void sort_by_digit(const struct placed_item *items, struct placed_item *sorted, size_t count, unsigned shift)
{
    size_t starts[DIGITS + 1] = {0};

    for (size_t i = 0; i < count; i++)
        starts[(items[i].address >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        sorted[starts[(items[i].address >> shift) % DIGITS]++] = items[i];
}

/* Neighbours are mostly of one file, so `latest` spares the look-up. */
static struct object_run *run_of(struct key_map *runs, struct object_run *latest, const struct placed_item *item)
{
    return latest != NULL && latest->object == item->object ? latest : key_map_get(runs, &item->object, NULL);
}

static void sort_by_object(const struct placed_item *items, struct placed_item *sorted, size_t count)
{
    struct key_map runs = KEY_MAP(struct object_run, offsetof(struct object_run, count));
    struct object_run *run = NULL;

    for (size_t i = 0; i < count; i++) {
        run = run_of(&runs, run, &items[i]);
        run->count++;
    }

    struct object_run **order = key_map_sorted(&runs, compare_runs);

    for (size_t i = 1; i < runs.count; i++)
        order[i]->end = order[i - 1]->end + order[i - 1]->count;
    for (size_t i = 0; i < count; i++) {
        run = run_of(&runs, run, &items[i]);
        sorted[run->end++] = items[i];
    }
    free(order);
    key_map_clear(&runs);
}

/* A radix sort: by each digit in which the addresses differ, from the lowest, and last by the file. */
void sort_by_place(struct placed_item *items, size_t count)
{
    if (count == 0)
        return;

    struct placed_item *const spare = allocate(count, sizeof *items), *from = items, *to = spare;
    uint64_t differing = 0;

    for (size_t i = 0; i < count; i++)
        differing |= items[i].address ^ items[0].address;
    for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
        if ((differing >> shift) % DIGITS == 0)
            continue;
        sort_by_digit(from, to, count, shift);
        from = to;
        to = from == items ? spare : items;
    }
    sort_by_object(from, to, count);
    if (to != items)
        memcpy(items, to, count * sizeof *items);
    free(spare);
}
