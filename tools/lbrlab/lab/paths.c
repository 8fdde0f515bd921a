#include "tools/lbrlab/lab/paths.h"

#include "tools/lbrlab/common/array.h"

void traced_calls_add(struct traced_calls *calls, const struct flow_sample *sample)
{
    const struct traced_call call = {
        .is_cut = sample->is_cut,
        .count = sample->count,
        .records = allocate(sample->count, sizeof *call.records),
    };

    for (size_t i = 0; i < sample->count; i++)
        call.records[i] = sample->records[sample->count - 1 - i];
    APPEND(calls->items, calls->count, call);
}

static int compare_branches(const struct flow_branch *left, const struct flow_branch *right)
{
    if (left == right)
        return 0;

    const int order = place_compare(&left->from, &right->from);

    return order != 0 ? order : place_compare(&left->to, &right->to);
}

static int compare_calls(const void *left_call, const void *right_call)
{
    const struct traced_call *left = left_call, *right = right_call;
    int order =
        left->is_cut != right->is_cut ? left->is_cut - right->is_cut : compare_numbers(left->count, right->count);

    for (size_t i = 0; order == 0 && i < left->count; i++)
        order = compare_branches(left->records[i].branch, right->records[i].branch);
    return order;
}

static void add_cycles(struct values *values, const struct flow_record *record)
{
    if (record->cycles != 0)
        values_add(values, record->cycles);
}

static struct path_step step_of(const struct traced_call *calls, size_t call_count, size_t position)
{
    struct path_step step = {.branch = calls->records[position].branch};
    struct values cycles = {0}, after_miss = {0}, after_hit = {0};

    for (const struct traced_call *call = calls; call < calls + call_count; call++) {
        const struct flow_record *record = &call->records[position];

        step.flagged += record->prediction != PREDICTION_UNKNOWN;
        step.mispredicted += record->prediction == MISPREDICTED;
        add_cycles(&cycles, record);
        if (position + 1 < call->count)
            add_cycles(record->prediction == MISPREDICTED ? &after_miss : &after_hit, record + 1);
    }

    const struct spread slow = values_take_spread(&after_miss), fast = values_take_spread(&after_hit);

    step.cycles = values_take_spread(&cycles);
    step.has_cost = slow.is_known && fast.is_known;
    step.cost = (int64_t)slow.median - (int64_t)fast.median;
    return step;
}

static struct call_path path_of(const struct traced_call *calls, size_t call_count)
{
    const struct call_path path = {
        .calls = (uint32_t)call_count,
        .is_cut = calls->is_cut,
        .step_count = calls->count,
        .steps = allocate(calls->count, sizeof *path.steps),
    };

    for (size_t i = 0; i < path.step_count; i++)
        path.steps[i] = step_of(calls, call_count, i);
    return path;
}

/* Paths that are equally common go by their branches, so that the order is the same everywhere. */
static int compare_paths(const void *left_path, const void *right_path)
{
    const struct call_path *left = left_path, *right = right_path;
    int order = left->calls != right->calls ? compare_numbers(right->calls, left->calls)
                                            : compare_numbers(left->step_count, right->step_count);

    for (size_t i = 0; order == 0 && i < left->step_count; i++)
        order = compare_branches(left->steps[i].branch, right->steps[i].branch);
    return order != 0 ? order : left->is_cut - right->is_cut;
}

struct call_paths traced_calls_take_paths(struct traced_calls *calls)
{
    struct call_paths paths = {0};

    sort_array(calls->items, calls->count, sizeof *calls->items, compare_calls);
    for (size_t first = 0, end = 0; first < calls->count; first = end) {
        while (end < calls->count && compare_calls(&calls->items[first], &calls->items[end]) == 0)
            end++;
        APPEND(paths.items, paths.count, path_of(&calls->items[first], end - first));
    }
    sort_array(paths.items, paths.count, sizeof *paths.items, compare_paths);
    for (size_t i = 0; i < calls->count; i++)
        free(calls->items[i].records);
    free(calls->items);
    *calls = (struct traced_calls){0};
    return paths;
}

void call_paths_clear(struct call_paths *paths)
{
    for (size_t i = 0; i < paths->count; i++)
        free(paths->items[i].steps);
    free(paths->items);
    *paths = (struct call_paths){0};
}
