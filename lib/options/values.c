#include "lib/options/values.h"

#include "lib/options/options.h"

enum {
    FIRST_UART_PORT = 0x100, /* below it lie the chipset's own registers */
    LAST_UART_PORT = 0xFFF8,
    FIRST_COM_NAME = SERIAL_CONSOLE + 1,
};

static bool read_core(const struct key *key, void *field, const char *value, struct text *expected)
{
    const struct key number = {.size = sizeof(uint32_t), .most = key->most};
    struct core_option core = {.choice = CORES_ONE};
    size_t index = 0;

    if (names_find(key->names, value, &index))
        core.choice = (enum core_choice)index;
    else if (!key_number.read(&number, &core.number, value, expected))
        return false;
    *(struct core_option *)field = core;
    return true;
}

static void write_core(const struct key *key, const void *field, struct text *text)
{
    const struct core_option *core = field;

    if (core->choice == CORES_ONE)
        text_add(text, "%u", core->number);
    else
        text_add(text, "%s", names_at(key->names, core->choice));
}

const struct key_type key_core = {.read = read_core, .write = write_core};

const char *layout_name_at(const void *unused, size_t index)
{
    (void)unused;
    if (index == 0)
        return "auto";
    return layout_at(index - 1) != NULL ? layout_at(index - 1)->name : NULL;
}

static bool read_layout(const struct key *key, void *field, const char *value, struct text *expected)
{
    size_t index = 0;

    (void)expected;
    if (!names_find(key->names, value, &index))
        return false;
    *(const struct lbr_layout **)field = layout_by_name(value);
    return true;
}

static void write_layout(const struct key *key, const void *field, struct text *text)
{
    const struct lbr_layout *layout = *(const struct lbr_layout *const *)field;

    text_add(text, "%s", layout != NULL ? layout->name : names_at(key->names, 0));
}

const struct key_type key_layout = {.read = read_layout, .write = write_layout};

uint16_t com_port_address(size_t index)
{
    static const uint16_t addresses[COM_PORT_COUNT] = {0x3F8, 0x2F8, 0x3E8, 0x2E8};

    return addresses[index];
}

static bool take_field(const char **cursor, uint64_t *number)
{
    if (**cursor != ',' && **cursor != ':')
        return true;
    (*cursor)++;
    return key_take_number(cursor, number);
}

static bool read_serial_address(struct serial_options *serial, const char *value, struct text *expected)
{
    uint64_t address = 0;
    uint64_t stride = 1;
    uint64_t clock_hz = 0;

    text_add(expected, "a port such as 0x2f8, an MMIO address and a stride of 1, 2, 4 or 8 such as 0xfe032000,4");
    if (text_starts_with(value, "mmio:"))
        value += text_length("mmio:");
    if (!text_starts_with(value, "0x") || !key_take_number(&value, &address) || !take_field(&value, &stride) ||
        !take_field(&value, &clock_hz) || *value != '\0' || clock_hz > UINT32_MAX)
        return false;

    const bool is_port = address >= FIRST_UART_PORT && address <= LAST_UART_PORT && stride == 1;
    const bool is_mmio = address > UINT16_MAX && address >> 52 == 0 &&
                         (stride == 1 || stride == 2 || stride == 4 || stride == 8) && address % stride == 0;

    if (!is_port && !is_mmio)
        return false;
    *serial = (struct serial_options){
        .choice = is_port ? SERIAL_PORT : SERIAL_MMIO,
        .address = address,
        .stride = (uint32_t)stride,
        .clock_hz = (uint32_t)clock_hz,
        .baud = serial->baud,
        .flow = serial->flow,
    };
    return true;
}

static bool read_serial(const struct key *key, void *field, const char *value, struct text *expected)
{
    struct serial_options *serial = field;
    size_t index = 0;

    if (!names_find(key->names, value, &index))
        return read_serial_address(serial, value, expected);
    *serial = (struct serial_options){.stride = 1, .baud = serial->baud, .flow = serial->flow};
    serial->choice = index < FIRST_COM_NAME ? (enum serial_choice)index : SERIAL_PORT;
    if (index >= FIRST_COM_NAME)
        serial->address = com_port_address(index - FIRST_COM_NAME);
    return true;
}

static void write_serial(const struct key *key, const void *field, struct text *text)
{
    const struct serial_options *serial = field;

    if (serial->choice != SERIAL_PORT && serial->choice != SERIAL_MMIO) {
        text_add(text, "%s", names_at(key->names, serial->choice));
        return;
    }
    text_add(text, "0x%lx", serial->address);
    if (serial->choice == SERIAL_MMIO || serial->clock_hz != 0)
        text_add(text, ",%u", serial->stride);
    if (serial->clock_hz != 0)
        text_add(text, ",%u", serial->clock_hz);
}

const struct key_type key_serial = {.read = read_serial, .write = write_serial};

/* Takes the text before the next comma off `*list`. False if it is empty, unprintable or does not fit. */
static bool take_item(const char **list, char *item, size_t capacity)
{
    size_t length = 0;

    for (; **list != '\0' && **list != ','; (*list)++) {
        if (length + 1 == capacity || **list < ' ' || **list > '~')
            return false;
        item[length++] = **list;
    }
    item[length] = '\0';
    *list += **list == ',';
    return length != 0;
}

static bool read_benches(const struct key *key, void *field, const char *value, struct text *expected)
{
    struct bench_names benches = {0};

    (void)key;
    text_add(expected,
             "up to %u ELF files or built-in benchmarks with commas between, each in at most %u ASCII characters",
             MAX_BENCHES, BENCH_NAME_SIZE - 1);
    do {
        if (benches.count == MAX_BENCHES || !take_item(&value, benches.names[benches.count++], BENCH_NAME_SIZE))
            return false;
    } while (*value != '\0');
    *(struct bench_names *)field = benches;
    return true;
}

/* In quotes, since a file's name may have a # in it. */
static void write_benches(const struct key *key, const void *field, struct text *text)
{
    const struct bench_names *benches = field;

    (void)key;
    text_add(text, "\"");
    for (uint32_t i = 0; i < benches->count; i++)
        text_add(text, "%s%s", i == 0 ? "" : ",", benches->names[i]);
    text_add(text, "\"");
}

const struct key_type key_benches = {.read = read_benches, .write = write_benches};

static bool read_event(const struct key *key, void *field, const char *value, struct text *expected)
{
    char event[EVENT_NAME_SIZE];

    text_add(expected, "one event's name or raw code, such as branches or r20c4, in at most %zu characters",
             sizeof event - 1);
    if (!take_item(&value, event, sizeof event) || *value != '\0')
        return false;
    text_set(field, key->size, "%s", event);
    return true;
}

const struct key_type key_event = {.read = read_event, .write = key_write_string};

uint32_t split_events(char names[MAX_EVENTS][EVENT_NAME_SIZE], const char *list)
{
    uint32_t count = 0;

    do {
        uint32_t first = 0;

        if (count == MAX_EVENTS || !take_item(&list, names[count], EVENT_NAME_SIZE))
            return 0;
        while (!text_equal(names[first], names[count]))
            first++;
        count += first == count;
    } while (*list != '\0');
    return count;
}

static bool read_events(const struct key *key, void *field, const char *value, struct text *expected)
{
    char names[MAX_EVENTS][EVENT_NAME_SIZE];

    text_add(expected,
             "up to %u names or raw codes with commas between, such as cycles,r20c4, each in at most %u "
             "characters",
             MAX_EVENTS, EVENT_NAME_SIZE - 1);
    if (split_events(names, value) == 0)
        return false;
    text_set(field, key->size, "%s", value);
    return true;
}

const struct key_type key_events = {.read = read_events, .write = key_write_string};

static const char *filter_name_at(const void *unused, size_t index)
{
    (void)unused;
    return filter_word_at(index) != NULL ? filter_word_at(index)->word : NULL;
}

static bool read_filter(const struct key *key, void *field, const char *value, struct text *expected)
{
    const struct name_list filter_names = {.at = filter_name_at};
    uint32_t filter = 0;

    (void)key;
    do {
        char word[TEXT_LINE_SIZE / 8];
        size_t index = 0;
        const bool is_word = take_item(&value, word, sizeof word);

        if (!is_word || !names_find(filter_names, word, &index)) {
            const char *nearest = is_word ? names_nearest(filter_names, word) : NULL;

            text_add(expected, "words with commas between");
            if (nearest != NULL)
                text_add(expected, " (did you mean '%s'?)", nearest);
            text_add(expected, ": ");
            names_add_all(expected, filter_names);
            return false;
        }
        filter |= filter_word_at(index)->bit;
    } while (*value != '\0');
    *(uint32_t *)field = filter;
    return true;
}

static void write_filter(const struct key *key, const void *field, struct text *text)
{
    (void)key;
    filter_add_words(text, *(const uint32_t *)field);
}

const struct key_type key_filter = {.read = read_filter, .write = write_filter};

static bool read_ring(const struct key *key, void *field, const char *value, struct text *expected)
{
    (void)key;
    text_add(expected, "0 or 3");
    if (!text_equal(value, "0") && !text_equal(value, "3"))
        return false;
    *(uint32_t *)field = (uint32_t)(value[0] - '0');
    return true;
}

const struct key_type key_ring = {.read = read_ring, .write = key_write_number};
