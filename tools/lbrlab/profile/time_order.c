#include "tools/lbrlab/profile/time_order.h"

#include <errno.h>
#include <string.h>
#include <stdio.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/input.h"
#include "tools/lbrlab/perfdata/records.h"

enum {
    MEMORY_ALLOWANCE = 16 << 20, /* what 32 CPUs write in one of perf record's rounds */
    RUN_BUFFER_SIZE = 64 * 1024,
};

struct sorted_run {
    FILE *file;
    size_t left;
    char buffer[RUN_BUFFER_SIZE];
};

struct stack_copy {
    struct perf_stack stack;
    struct perf_entry entries[];
};

struct held_stack {
    uint64_t time, number;
    struct stack_copy *copy;
    struct sorted_run *run; /* that it heads, or NULL */
};

static size_t size_of_copy(const struct perf_stack *stack)
{
    return sizeof(struct stack_copy) + stack->count * sizeof *stack->entries;
}

/* The entries are left to the caller. */
static struct held_stack hold(const struct perf_stack *stack, struct sorted_run *run)
{
    struct stack_copy *copy = must_have(malloc(size_of_copy(stack)));

    copy->stack = *stack;
    copy->stack.entries = copy->entries;
    return (struct held_stack){.time = stack->time, .number = stack->number, .copy = copy, .run = run};
}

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
    heap[order->count] = (struct held_stack){0};
    return first;
}

static void close_run(struct sorted_run *run)
{
    if (run->file != NULL)
        fclose(run->file);
    free(run);
}

/* Puts the run's next stack on the heap, or closes it. */
static void advance_run(struct time_order *order, struct sorted_run *run)
{
    struct perf_stack stack;

    if (run->left > 0 && fread(&stack, sizeof stack, 1, run->file) == 1) {
        const struct held_stack held = hold(&stack, run);

        if (fread(held.copy->entries, sizeof *stack.entries, stack.count, run->file) == stack.count) {
            run->left--;
            push(order, held);
            return;
        }
        free(held.copy);
    }
    if (run->left > 0)
        perf_note_damage(order->file, "%zu samples were lost in sorting it (%s)", run->left, strerror(errno));
    close_run(run);
}

/* Of the stacks that head no run. NULL if there is no room for it. */
static struct sorted_run *write_run(const struct held_stack *sorted, size_t count)
{
    struct sorted_run *run = allocate(1, sizeof *run);

    run->file = fdopen(input_make_nameless_file(), "w+");
    if (run->file != NULL) {
        setvbuf(run->file, run->buffer, _IOFBF, sizeof run->buffer);
        for (const struct held_stack *held = sorted; held < sorted + count; held++) {
            if (held->run == NULL)
                run->left += fwrite(held->copy, size_of_copy(&held->copy->stack), 1, run->file);
        }
        if (!ferror(run->file) && fseeko(run->file, 0, SEEK_SET) == 0)
            return run;
    }
    close_run(run);
    return NULL;
}

static int compare_held(const void *left, const void *right)
{
    return comes_first(right, left) - comes_first(left, right);
}

/* What is sorted is also a heap, and stays one when some of it is taken out. */
static void spill(struct time_order *order)
{
    sort_array(order->heap, order->count, sizeof *order->heap, compare_held);

    struct sorted_run *run = write_run(order->heap, order->count);
    size_t kept = 0;

    order->cannot_spill = run == NULL;
    if (run == NULL)
        return;
    for (size_t i = 0; i < order->count; i++) {
        if (order->heap[i].run != NULL)
            order->heap[kept++] = order->heap[i];
        else
            free(order->heap[i].copy);
    }
    order->count = kept;
    order->bytes = 0;
    advance_run(order, run);
}

static void release_first(struct time_order *order)
{
    const struct held_stack held = pop(order);

    order->receiver->stack(order->receiver->context, &held.copy->stack);
    if (held.run != NULL)
        advance_run(order, held.run);
    else
        order->bytes -= size_of_copy(&held.copy->stack);
    free(held.copy);
}

void time_order_take(void *context, const struct perf_stack *stack)
{
    struct time_order *order = context;
    const uint64_t earliest_to_come = perf_earliest_time_from(order->file, stack->number);

    while (order->count > 0 && order->heap[0].time <= earliest_to_come)
        release_first(order);

    const struct held_stack held = hold(stack, NULL);

    memcpy(held.copy->entries, stack->entries, stack->count * sizeof *stack->entries);
    push(order, held);
    order->bytes += size_of_copy(stack);
    if (order->bytes > MEMORY_ALLOWANCE && !order->cannot_spill)
        spill(order);
}

void time_order_finish(struct time_order *order)
{
    while (order->count > 0)
        release_first(order);
    free(order->heap);
}
