#include "tools/lbrlab/lab/spread.h"

#include "tools/lbrlab/common/array.h"

void values_add(struct values *values, uint64_t value)
{
    APPEND(values->items, values->count, value);
}

static int compare_values(const void *left, const void *right)
{
    return compare_numbers(*(const uint64_t *)left, *(const uint64_t *)right);
}

static uint64_t percentile(const struct values *sorted, size_t percent)
{
    return sorted->items[(sorted->count * percent + 99) / 100 - 1];
}

struct spread values_take_spread(struct values *values)
{
    if (values->count == 0)
        return (struct spread){0};
    sort_array(values->items, values->count, sizeof *values->items, compare_values);

    const struct spread spread = {
        .is_known = true,
        .least = values->items[0],
        .median = percentile(values, 50),
        .p90 = percentile(values, 90),
        .most = percentile(values, 100),
    };

    free(values->items);
    *values = (struct values){0};
    return spread;
}
