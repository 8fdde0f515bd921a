#include "lib/log/encode.h"

#include "lib/log/schema.h"

enum {
    /* With any key before it and a comma after it, this fits a line. Longer strings are quoted, and so can break. */
    MAX_BARE_STRING = 40,
    MAX_FIELD_SIZE = 2 * sizeof((struct log_start *)0)->options + 64,
};

struct record_encoder {
    struct log_stream *stream;
    struct log_line line;
    size_t room;
    uint64_t previous_address;
    size_t length;
    char field[MAX_FIELD_SIZE]; /* key=VALUES, before it is broken into lines */
};

static void put(struct record_encoder *encoder, char character)
{
    if (encoder->length < sizeof encoder->field)
        encoder->field[encoder->length++] = character;
}

static void put_word(struct record_encoder *encoder, const char *word)
{
    while (*word != '\0')
        put(encoder, *word++);
}

static void put_decimal(struct record_encoder *encoder, uint64_t number)
{
    uint64_t power = 1;

    while (number / power >= 10)
        power *= 10;
    for (; power > 0; power /= 10)
        put(encoder, hex_digit(number / power % 10));
}

static unsigned hex_digits(uint64_t number)
{
    return (unsigned)(67 - __builtin_clzll(number | 1)) / 4;
}

static void put_hex(struct record_encoder *encoder, uint64_t number, unsigned digits)
{
    for (; digits > 0; digits--)
        put(encoder, hex_digit(number >> (4 * (digits - 1))));
}

static void put_address(struct record_encoder *encoder, uint64_t address)
{
    const unsigned changed = hex_digits(address ^ encoder->previous_address);

    if (changed + 1 < hex_digits(address)) {
        put(encoder, '~');
        put_hex(encoder, address, changed);
    } else {
        put_hex(encoder, address, hex_digits(address));
    }
    encoder->previous_address = address;
}

static bool needs_quotes(const char *string, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (string[i] == ' ' || string[i] == ',' || string[i] == '"' || string[i] == '\\' || string[i] == '#')
            return true;
    }
    return length > MAX_BARE_STRING || string[0] == '@';
}

static void put_string(struct record_encoder *encoder, const char *string, size_t size)
{
    size_t length = 0;

    while (length + 1 < size && string[length] != '\0')
        length++;

    const bool quoted = needs_quotes(string, length);

    if (quoted)
        put(encoder, '"');
    for (size_t i = 0; i < length; i++) {
        /* "# " would start a line inside a line, and some consoles squeeze spaces. */
        if (string[i] == ' ' && i > 0 && (string[i - 1] == '#' || string[i - 1] == ' ')) {
            put_word(encoder, "\\s");
        } else if (string[i] == '"') {
            put_word(encoder, "\\q");
        } else if (string[i] == '\\') {
            put_word(encoder, "\\b");
        } else {
            put(encoder, (char)(log_is_printable(string[i]) ? string[i] : '?'));
        }
    }
    if (quoted)
        put(encoder, '"');
}

static void put_value(struct record_encoder *encoder, const struct log_value *value, const uint8_t *element)
{
    if (value->type == VALUE_STRING) {
        put_string(encoder, (const char *)element + value->offset, value->size);
        return;
    }
    if (value->type == VALUE_CODE) {
        const struct code_bytes *code = (const struct code_bytes *)(element + value->offset);

        for (size_t i = 0; i < code->size && i < MAX_INSTRUCTION_SIZE; i++)
            put_hex(encoder, code->bytes[i], 2);
        return;
    }

    const uint64_t number = log_value_load(value, element);

    if (value->type == VALUE_NAME && number <= value->most)
        put_word(encoder, value->names[number]);
    else if (value->type == VALUE_ADDRESS)
        put_address(encoder, number);
    else if (value->type == VALUE_HEX)
        put_hex(encoder, number, hex_digits(number));
    else
        put_decimal(encoder, number);
}

/* A name is always written, for the sake of people who read the log. */
static bool is_usual(const struct log_value *value, const uint8_t *element)
{
    if (value->type == VALUE_STRING || value->type == VALUE_CODE)
        return element[value->offset] == 0;
    return value->type != VALUE_NAME && log_value_load(value, element) == value->usual;
}

/* How many values it takes to reach the last one that is not usual. */
static size_t values_needed(const struct log_field *field, const uint8_t *element)
{
    size_t needed = 0;

    for (size_t i = 0; field->values[i].type != VALUE_NONE; i++) {
        if (!is_usual(&field->values[i], element))
            needed = i + 1;
    }
    return needed;
}

void log_stream_send(struct log_stream *stream, struct log_line *line)
{
    char text[LOG_COLUMNS + 1];

    line->number = ++stream->lines;
    line->run_tag = stream->run_tag;
    stream->digest = log_digest(stream->digest, log_line_format(text, line));
    stream->sink.put(stream->sink.context, text);
    line->starts_record = false;
    line->length = 0;
}

static void send_line(struct record_encoder *encoder, bool ends_record)
{
    encoder->line.ends_record = ends_record;
    log_stream_send(encoder->stream, &encoder->line);
    encoder->room = log_line_room(encoder->stream->lines + 1);
}

/* How much of `text` goes on a line of its own. A line may break after a comma or inside quotes. */
static size_t break_point(const char *text, size_t room, bool *quoted)
{
    bool inside = *quoted;
    size_t best = room;

    for (size_t i = 0; i < room; i++) {
        inside = inside != (text[i] == '"');
        if (inside ? text[i] != ' ' && text[i + 1] != ' ' : text[i] == ',') {
            best = i + 1;
            *quoted = inside;
        }
    }
    return best;
}

static void place_field(struct record_encoder *encoder)
{
    struct log_line *line = &encoder->line;
    const char *rest = encoder->field;
    size_t length = encoder->length;
    bool quoted = false;

    if (line->length + 1 + length > encoder->room)
        send_line(encoder, false);
    else if (line->length > 0)
        line->payload[line->length++] = ' ';
    for (;;) {
        const size_t taken = length <= encoder->room ? length : break_point(rest, encoder->room, &quoted);

        for (size_t i = 0; i < taken; i++)
            line->payload[line->length++] = *rest++;
        length -= taken;
        if (length == 0)
            break;
        send_line(encoder, false);
    }
    encoder->length = 0;
}

/* The first element that equals element `index`. Loops fill the stack with copies. */
static uint32_t first_equal(const struct log_field *field, const uint8_t *array, uint32_t index)
{
    const size_t size = field->element_size;

    for (uint32_t earlier = 0; earlier < index; earlier++) {
        size_t same = 0;

        while (same < size && array[earlier * size + same] == array[index * size + same])
            same++;
        if (same == size)
            return earlier;
    }
    return index;
}

static void encode_element(struct record_encoder *encoder, const struct log_field *field, const uint8_t *array,
                           uint32_t index)
{
    const uint8_t *element = array + (size_t)index * field->element_size;
    const size_t needed = values_needed(field, element);
    uint32_t original = index;

    if (needed == 0 && field->shape != SHAPE_LIST)
        return;
    put_word(encoder, field->key);
    if (field->shape == SHAPE_INDEXED) {
        put(encoder, '.');
        put_decimal(encoder, index);
        original = first_equal(field, array, index);
    }
    put(encoder, '=');
    if (original != index) {
        put(encoder, '@');
        put_decimal(encoder, original);
    } else {
        for (size_t i = 0; i == 0 || i < needed; i++) {
            if (i > 0)
                put(encoder, ',');
            put_value(encoder, &field->values[i], element);
        }
    }
    place_field(encoder);
}

static void encode_field(struct record_encoder *encoder, const struct log_field *field, const void *body)
{
    const uint8_t *bytes = body;
    uint32_t count = 1;

    if (field->shape != SHAPE_SINGLE) {
        count = *(const uint32_t *)(bytes + field->count_offset);
        count = count < field->capacity ? count : field->capacity;
    }
    for (uint32_t index = 0; index < count; index++)
        encode_element(encoder, field, bytes + field->offset, index);
}

void log_schema_encode(struct log_stream *stream, const struct log_schema *schema, uint32_t core_number,
                       const void *body)
{
    struct record_encoder encoder; /* not zeroed, since `field` is large */

    encoder.stream = stream;
    encoder.line = (struct log_line){.starts_record = true};
    encoder.room = log_line_room(stream->lines + 1);
    encoder.previous_address = 0;
    encoder.length = 0;

    put_word(&encoder, schema->name);
    place_field(&encoder);
    if (schema->on_core)
        encode_field(&encoder, &log_core_field, &core_number);
    for (const struct log_field *field = schema->fields; field->key != NULL; field++)
        encode_field(&encoder, field, body);
    send_line(&encoder, true);
}

void log_record_encode(struct log_stream *stream, enum log_record_type type, uint32_t core_number, const void *body)
{
    log_schema_encode(stream, &log_schemas[type], core_number, body);
}
