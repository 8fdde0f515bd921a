#include "lib/options/key.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrow field is the first bytes of a uint64_t");

static uint64_t load_number(const struct key *key, const void *field)
{
    uint64_t number = 0;

    __builtin_memcpy(&number, field, key->size);
    return number;
}

bool key_take_number(const char **cursor, uint64_t *number)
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

static bool read_number(const struct key *key, void *field, const char *value, struct text *expected)
{
    uint64_t number = 0;

    if (key->most == UINT64_MAX)
        text_add(expected, "a number of at most 64 bits");
    else
        text_add(expected, "a number from %lu to %lu", key->least, key->most);
    if (key->unit != NULL)
        text_add(expected, ", %s", key->unit);
    if (!key_take_number(&value, &number) || *value != '\0' || number < key->least || number > key->most)
        return false;
    __builtin_memcpy(field, &number, key->size);
    return true;
}

void key_write_number(const struct key *key, const void *field, struct text *text)
{
    text_add(text, "%lu", load_number(key, field));
}

const struct key_type key_number = {.read = read_number, .write = key_write_number};

static bool read_choice(const struct key *key, void *field, const char *value, struct text *expected)
{
    size_t index = 0;

    (void)expected;
    if (!names_find(key->names, value, &index))
        return false;
    __builtin_memcpy(field, &index, key->size);
    return true;
}

static void write_choice(const struct key *key, const void *field, struct text *text)
{
    text_add(text, "%s", names_at(key->names, load_number(key, field)));
}

const struct key_type key_choice = {.read = read_choice, .write = write_choice};

static bool is_name_character(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= '0' && character <= '9') || character == '/' ||
           character == '-' || character == '_' || character == '.' || character == '+';
}

/* Puts the value's prefixes after those that `list` has. */
static bool add_prefixes(struct text list, const char *value, struct text *expected)
{
    const size_t start = list.length + (list.length > 0); /* after a comma */

    text_add(expected, "beginnings of case names with commas between, such as branch/,int/, in at most %zu characters",
             list.capacity - 1);
    for (size_t i = 0; value[i] != '\0'; i++) {
        if (start + i >= list.capacity - 1 || !(value[i] == ',' || is_name_character(value[i])))
            return false;
    }
    list.data[list.length] = '\0';
    /* An empty prefix, left by a stray comma, would select every case. */
    for (const char *next = value; *next != '\0'; next++) {
        const bool starts_prefix = next == value || next[-1] == ',';

        if (*next != ',')
            text_add(&list, "%s%c", starts_prefix && list.length > 0 ? "," : "", *next);
    }
    return true;
}

static bool read_prefixes(const struct key *key, void *field, const char *value, struct text *expected)
{
    return add_prefixes((struct text){.data = field, .capacity = key->size}, value, expected);
}

static bool read_more_prefixes(const struct key *key, void *field, const char *value, struct text *expected)
{
    const size_t kept = value[0] != '\0' ? text_length(field) : 0;

    return add_prefixes((struct text){.data = field, .capacity = key->size, .length = kept}, value, expected);
}

void key_write_string(const struct key *key, const void *field, struct text *text)
{
    (void)key;
    text_add(text, "%s", (const char *)field);
}

const struct key_type key_prefixes = {.read = read_prefixes, .write = key_write_string};
const struct key_type key_more_prefixes = {.read = read_more_prefixes, .write = key_write_string};

bool key_apply(const struct key *key, void *values, const char *value, struct text *complaint)
{
    char buffer[TEXT_LINE_SIZE];
    struct text expected = text_over(buffer, sizeof buffer);

    if (key->type->read(key, (char *)values + key->offset, value, &expected))
        return true;

    const char *nearest = names_nearest(key->names, value);

    text_add(complaint, "wrong value in '%s=%.40s': ", key->name, value);
    if (nearest != NULL)
        text_add(complaint, "did you mean '%s=%s'? ", key->name, nearest);
    text_add(complaint, "%s= takes %s", key->name, expected.data);
    if (expected.length > 0 && names_at(key->names, 0) != NULL)
        text_add(complaint, ", ");
    names_add_all(complaint, key->names);
    return false;
}

void keys_set_defaults(const struct key *table, void *values)
{
    char unused[1];
    struct text complaint = text_over(unused, sizeof unused);

    for (const struct key *key = table; key->name != NULL; key++) {
        /* A default that its own key refuses is a bug in the table. */
        if (key->initial != NULL && !key_apply(key, values, key->initial, &complaint))
            __builtin_trap();
    }
}

void key_write(const struct key *key, const void *values, struct text *text)
{
    key->type->write(key, (const char *)values + key->offset, text);
}

static const char *key_name_at(const void *table, size_t index)
{
    return ((const struct key *)table)[index].name;
}

struct name_list keys_names(const struct key *table)
{
    return (struct name_list){.at = key_name_at, .source = table};
}
