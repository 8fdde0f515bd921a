#include "lib/options/sweep.h"

struct range {
    uint64_t first, last, step;
};

/* If `*cursor` starts with the mark, takes that and the number after it. False if the number is missing. */
static bool take_after(const char **cursor, const char *mark, uint64_t *number)
{
    if (!text_starts_with(*cursor, mark))
        return true;
    *cursor += text_length(mark);
    return key_take_number(cursor, number);
}

/* Takes one item, and the comma after it, off `*cursor`. Returns NULL, or what is wrong with it. */
static const char *take_range(const char **cursor, struct range *range)
{
    *range = (struct range){.step = 1};

    bool is_read = key_take_number(cursor, &range->first);

    range->last = range->first;
    if (is_read && text_starts_with(*cursor, ".."))
        is_read = take_after(cursor, "..", &range->last) && take_after(cursor, ":", &range->step);
    if (!is_read || (**cursor != ',' && **cursor != '\0'))
        return "each number has at most 64 bits, and no sign or unit";
    *cursor += **cursor == ',';
    if (range->last < range->first)
        return "a range must not end below its start";
    return range->step == 0 ? "a step must not be 0" : NULL;
}

static uint64_t steps_in(const struct range *range)
{
    return (range->last - range->first) / range->step;
}

static bool read_sweep(const struct key *key, void *field, const char *value, struct text *expected)
{
    const char *cursor = value;
    uint64_t room = MAX_POINTS;

    text_add(expected, "numbers or ranges FIRST..LAST[:STEP] with commas between, such as 1,2,4 or 8..64:8; ");
    do {
        struct range range;
        const char *mistake = take_range(&cursor, &range);

        if (mistake != NULL)
            return REFUSE(expected, "%s", mistake);
        if (steps_in(&range) >= room)
            return REFUSE(expected, "there may be %u points", MAX_POINTS);
        room -= steps_in(&range) + 1;
    } while (*cursor != '\0');
    text_set(field, key->size, "%s", value);
    return true;
}

const struct key_type key_sweep = {.read = read_sweep, .write = key_write_string};

uint32_t sweep_points(uint64_t points[MAX_POINTS], const char *value)
{
    uint32_t count = 0;

    for (struct range range; take_range(&value, &range) == NULL;) {
        for (uint64_t i = 0; i <= steps_in(&range); i++) {
            uint32_t first = 0;

            points[count] = range.first + i * range.step;
            while (points[first] != points[count])
                first++;
            count += first == count;
        }
    }
    return count;
}
