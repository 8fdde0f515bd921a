#include "lib/options/names.h"

enum { LONGEST_COMPARED = 32 };

static size_t least(size_t left, size_t right)
{
    return left < right ? left : right;
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static size_t edit_distance(const char *word, const char *name)
{
    const size_t rows = text_length(word);
    const size_t columns = text_length(name);
    uint8_t cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];

    if (rows > LONGEST_COMPARED || columns > LONGEST_COMPARED)
        return SIZE_MAX;
    for (size_t row = 0; row <= rows; row++) {
        for (size_t column = 0; column <= columns; column++) {
            size_t best = row + column;

            if (row > 0 && column > 0) {
                best = least(cost[row - 1][column], cost[row][column - 1]) + 1;
                best = least(best, cost[row - 1][column - 1] + (word[row - 1] == name[column - 1] ? 0U : 1U));
            }
            if (row > 1 && column > 1 && word[row - 1] == name[column - 2] && word[row - 2] == name[column - 1])
                best = least(best, cost[row - 2][column - 2] + 1U);
            cost[row][column] = (uint8_t)best;
        }
    }
    return cost[rows][columns];
}

const char *name_in_array(const void *array, size_t index)
{
    return ((const char *const *)array)[index];
}

const char *names_at(struct name_list names, size_t index)
{
    return names.at != NULL ? names.at(names.source, index) : NULL;
}

bool names_find(struct name_list names, const char *word, size_t *index)
{
    for (*index = 0; names_at(names, *index) != NULL; (*index)++) {
        if (text_equal(names_at(names, *index), word))
            return true;
    }
    return false;
}

bool names_resemble(struct name_list names, const char *word)
{
    for (size_t i = 0; names_at(names, i) != NULL; i++) {
        if (edit_distance(word, names_at(names, i)) <= 1)
            return true;
    }
    return false;
}

const char *names_nearest(struct name_list names, const char *word)
{
    const char *nearest = NULL;
    size_t nearest_distance = SIZE_MAX;

    for (size_t i = 0; names_at(names, i) != NULL; i++) {
        const char *name = names_at(names, i);
        const size_t distance = edit_distance(word, name);
        const bool same_start = text_starts_with(word, name) || (text_length(word) > 1 && text_starts_with(name, word));

        if (distance < nearest_distance && (same_start || distance <= text_length(name) / 2)) {
            nearest = name;
            nearest_distance = distance;
        }
    }
    return nearest;
}

void names_add_all(struct text *text, struct name_list names)
{
    for (size_t i = 0; names_at(names, i) != NULL; i++)
        text_add(text, "%s%s", i == 0 ? "" : names_at(names, i + 1) == NULL ? " or " : ", ", names_at(names, i));
}
