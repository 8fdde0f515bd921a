#include "tools/lbrlab/profile/time_order.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/input.h"
#include "tools/lbrlab/perfdata/records.h"

/* What 32 CPUs write in one of perf record's rounds. */
enum { MEMORY_ALLOWANCE = 16 << 20 };

struct stack_copy {
    struct perf_stack stack;
    struct perf_entry entries[];
};

struct held_stack {
    uint64_t time, number;
    struct stack_copy *copy; /* or NULL if it is in the file */
    off_t offset;
    size_t size;
};

struct spill_file {
    int descriptor; /* -1 if it cannot be made; then memory has to do */
    uint64_t size, held;
};

static bool comes_first(const struct held_stack *left, const struct held_stack *right)
{
    return left->time != right->time ? left->time < right->time : left->number < right->number;
}

static void push(struct time_order *order, struct held_stack held)
{
    size_t hole = order->count;

    APPEND(order->heap, order->count, held);
    for (; hole > 0 && comes_first(&held, &order->heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        order->heap[hole] = order->heap[(hole - 1) / 2];
    order->heap[hole] = held;
}

static struct held_stack pop(struct time_order *order)
{
    struct held_stack *heap = order->heap;
    const struct held_stack first = heap[0], last = heap[--order->count];
    size_t hole = 0;

    for (size_t child; (child = 2 * hole + 1) < order->count; hole = child) {
        child += child + 1 < order->count && comes_first(&heap[child + 1], &heap[child]);
        if (comes_first(&last, &heap[child]))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = last;
    return first;
}

static bool spill(struct time_order *order, struct held_stack *held)
{
    if (order->overflow == NULL) {
        order->overflow = allocate(1, sizeof *order->overflow);
        order->overflow->descriptor = input_make_nameless_file();
    }

    struct spill_file *file = order->overflow;

    if (file->held == 0)
        file->size = 0;
    if (pwrite(file->descriptor, held->copy, held->size, (off_t)file->size) != (ssize_t)held->size)
        return false;
    free(held->copy);
    held->copy = NULL;
    held->offset = (off_t)file->size;
    file->size += held->size;
    file->held++;
    return true;
}

static bool read_back(struct time_order *order, struct held_stack *held)
{
    order->overflow->held--;
    held->copy = must_have(malloc(held->size));
    return pread(order->overflow->descriptor, held->copy, held->size, held->offset) == (ssize_t)held->size;
}

static void release_first(struct time_order *order)
{
    struct held_stack held = pop(order);

    order->bytes -= held.copy != NULL ? held.size : 0;
    if (held.copy != NULL || read_back(order, &held)) {
        held.copy->stack.entries = held.copy->entries;
        order->receiver->stack(order->receiver->context, &held.copy->stack);
    } else {
        perf_note_damage(order->file, "samples were lost in sorting it (%s)", strerror(errno));
    }
    free(held.copy);
}

void time_order_take(void *context, const struct perf_stack *stack)
{
    struct time_order *order = context;
    const uint64_t earliest_to_come = perf_earliest_time_from(order->file, stack->number);
    const size_t entries_size = stack->count * sizeof *stack->entries, size = sizeof(struct stack_copy) + entries_size;
    struct held_stack held = {
        .time = stack->time, .number = stack->number, .copy = must_have(malloc(size)), .size = size};

    while (order->count > 0 && order->heap[0].time <= earliest_to_come)
        release_first(order);
    held.copy->stack = *stack;
    memcpy(held.copy->entries, stack->entries, entries_size);
    if (order->bytes < MEMORY_ALLOWANCE || !spill(order, &held))
        order->bytes += size;
    push(order, held);
}

void time_order_finish(struct time_order *order)
{
    while (order->count > 0)
        release_first(order);
    if (order->overflow != NULL && order->overflow->descriptor >= 0)
        close(order->overflow->descriptor);
    free(order->overflow);
    free(order->heap);
}
