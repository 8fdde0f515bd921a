#include "lib/text.h"

struct field {
    size_t width;
    size_t precision;
    bool left_aligned;
    bool wide;
    char padding;
};

struct text text_over(char *buffer, size_t capacity)
{
    buffer[0] = '\0';
    return (struct text){.data = buffer, .capacity = capacity};
}

static void add_repeated(struct text *text, char character, size_t count)
{
    for (; count > 0 && text->length + 1 < text->capacity; count--)
        text->data[text->length++] = character;
}

static void add_field(struct text *text, const struct field *field, const char *characters, size_t length)
{
    const size_t gap = field->width > length ? field->width - length : 0;

    if (!field->left_aligned)
        add_repeated(text, field->padding, gap);
    for (size_t i = 0; i < length && text->length + 1 < text->capacity; i++)
        text->data[text->length++] = characters[i];
    if (field->left_aligned)
        add_repeated(text, ' ', gap);
}

static void add_string(struct text *text, const struct field *field, const char *string)
{
    size_t length = 0;

    while (length < field->precision && string[length] != '\0')
        length++;
    add_field(text, field, string, length);
}

static void add_number(struct text *text, const struct field *field, uint64_t magnitude, unsigned base, bool negative)
{
    char digits[24];
    size_t first = sizeof digits;

    do {
        digits[--first] = hex_digit(magnitude % base);
        magnitude /= base;
    } while (magnitude != 0);
    if (negative)
        digits[--first] = '-';
    add_field(text, field, digits + first, sizeof digits - first);
}

static size_t read_count(const char **format, va_list *arguments)
{
    size_t count = 0;

    if (**format == '*') {
        const int given = va_arg(*arguments, int);

        (*format)++;
        return given > 0 ? (size_t)given : 0;
    }
    for (; **format >= '0' && **format <= '9'; (*format)++)
        count = count * 10 + (size_t)(**format - '0');
    return count;
}

static struct field read_field(const char **format, va_list *arguments)
{
    struct field field = {.precision = SIZE_MAX, .padding = ' '};

    for (; **format == '-' || **format == '0'; (*format)++) {
        if (**format == '-')
            field.left_aligned = true;
        else
            field.padding = '0';
    }
    field.width = read_count(format, arguments);
    if (**format == '.') {
        (*format)++;
        field.precision = read_count(format, arguments);
    }
    for (; **format == 'l' || **format == 'z'; (*format)++)
        field.wide = true;
    return field;
}

static void add_conversion(struct text *text, const struct field *field, char conversion, va_list *arguments)
{
    if (conversion == 's') {
        add_string(text, field, va_arg(*arguments, const char *));
    } else if (conversion == 'c') {
        const char character = (char)va_arg(*arguments, int);

        add_field(text, field, &character, 1);
    } else if (conversion == 'd') {
        const int64_t value = field->wide ? va_arg(*arguments, int64_t) : (int64_t)va_arg(*arguments, int);

        add_number(text, field, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 10, value < 0);
    } else if (conversion == 'u' || conversion == 'x') {
        const uint64_t value = field->wide ? va_arg(*arguments, uint64_t) : (uint64_t)va_arg(*arguments, unsigned);

        add_number(text, field, value, conversion == 'u' ? 10 : 16, false);
    } else {
        add_repeated(text, conversion, 1);
    }
}

void text_add_list(struct text *text, const char *format, va_list arguments)
{
    va_list remaining;

    va_copy(remaining, arguments);
    while (*format != '\0') {
        const char character = *format++;

        if (character != '%') {
            add_repeated(text, character, 1);
            continue;
        }
        const struct field field = read_field(&format, &remaining);

        if (*format != '\0')
            add_conversion(text, &field, *format++, &remaining);
    }
    va_end(remaining);
    text->data[text->length] = '\0';
}

void text_add(struct text *text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    text_add_list(text, format, arguments);
    va_end(arguments);
}

void text_add_hex(struct text *text, const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text_add(text, "%02x", bytes[i]);
}

void text_trim(struct text *text)
{
    while (text->length > 0 && text->data[text->length - 1] == ' ')
        text->length--;
    text->data[text->length] = '\0';
}

void text_set(char *buffer, size_t capacity, const char *format, ...)
{
    struct text text = text_over(buffer, capacity);
    va_list arguments;

    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
}

void sink_line(const struct line_sink *sink, const char *format, ...)
{
    char line[TEXT_LINE_SIZE];
    struct text text = text_over(line, sizeof line);
    va_list arguments;

    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    sink->put(sink->context, line);
}

size_t text_length(const char *string)
{
    size_t length = 0;

    while (string[length] != '\0')
        length++;
    return length;
}

bool text_starts_with(const char *string, const char *prefix)
{
    for (; *prefix != '\0'; string++, prefix++) {
        if (*string != *prefix)
            return false;
    }
    return true;
}

bool text_equal(const char *left, const char *right)
{
    return text_starts_with(left, right) && left[text_length(right)] == '\0';
}
