#include "lib/options/numbers.h"

bool take_number(const char **cursor, uint64_t *number)
{
    const bool hexadecimal = text_starts_with(*cursor, "0x");
    const uint64_t base = hexadecimal ? 16 : 10;
    const char *const first = *cursor + (hexadecimal ? 2 : 0);

    *number = 0;
    for (*cursor = first; hex_digit_value(**cursor) < base; (*cursor)++) {
        if (__builtin_mul_overflow(*number, base, number) ||
            __builtin_add_overflow(*number, hex_digit_value(**cursor), number))
            return false;
    }
    return *cursor != first;
}

bool read_count(const char *value, uint32_t least, uint32_t most, uint32_t *count, struct text *expected)
{
    uint64_t number = 0;

    text_add(expected, "a number from %u to %u", least, most);
    if (!take_number(&value, &number) || *value != '\0' || number < least || number > most)
        return false;
    *count = (uint32_t)number;
    return true;
}
