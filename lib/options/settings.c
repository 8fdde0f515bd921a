#include "lib/options/settings.h"

#include "lib/options/names.h"
#include "lib/options/numbers.h"
#include "lib/options/sampling.h"

enum {
    MAX_RANDOM = 100000,
    MAX_REPEATS = 1000,
    MAX_HOLD_SECONDS = 86400,
    MAX_CORE = 65535,
    MIN_BAUD = 300,
    MAX_BAUD = 4000000,
    MAX_PACE_MS = 1000,
    MAX_COPIES = 20,
    FIRST_UART_PORT = 0x100, /* below it lie the chipset's own registers */
    LAST_UART_PORT = 0xFFF8,
    FIRST_COM_NAME = SERIAL_CONSOLE + 1,
};

static const char *command_names(size_t index)
{
    static const char *const names[] = {
        [COMMAND_CHECK] = "check",
        [COMMAND_INFO] = "info",
        [COMMAND_LIST] = "list",
        [COMMAND_SAMPLE] = "sample",
    };

    return index < COUNT_OF(names) ? names[index] : NULL;
}

static const char *core_names(size_t index)
{
    static const char *const names[] = {[CORES_TYPES] = "types", [CORES_ALL] = "all"};

    return index < COUNT_OF(names) ? names[index] : NULL;
}

static const char *serial_names(size_t index)
{
    static const char *const names[] = {
        [SERIAL_AUTO] = "auto", [SERIAL_OFF] = "off", [SERIAL_CONSOLE] = "console", "com1", "com2", "com3", "com4",
    };

    return index < COUNT_OF(names) ? names[index] : NULL;
}

static const char *after_names(size_t index)
{
    static const char *const names[] = {
        [AFTER_PAUSE] = "pause",   [AFTER_EXIT] = "exit",         [AFTER_WAIT] = "wait",
        [AFTER_REBOOT] = "reboot", [AFTER_POWEROFF] = "poweroff",
    };

    return index < COUNT_OF(names) ? names[index] : NULL;
}

static const char *switch_names(size_t index)
{
    static const char *const names[] = {"off", "on"};

    return index < COUNT_OF(names) ? names[index] : NULL;
}

static const char *layout_names(size_t index)
{
    if (index == 0)
        return "auto";
    return layout_at(index - 1) != NULL ? layout_at(index - 1)->name : NULL;
}

/* A setter changes nothing unless it returns true. After false, `expected` describes the values that are not names. */

static bool is_name_character(char character)
{
    return (character >= 'a' && character <= 'z') || (character >= '0' && character <= '9') || character == '/' ||
           character == '-' || character == '_' || character == '.' || character == '+';
}

/* Puts the value's prefixes after the first `kept` characters of the list. */
static bool set_prefixes(char prefixes[PREFIXES_SIZE], size_t kept, const char *value, struct text *expected)
{
    const size_t start = kept + (kept > 0); /* after a comma */

    text_add(expected, "beginnings of case names with commas between, such as branch/,int/, in at most %u characters",
             PREFIXES_SIZE - 1);
    for (size_t i = 0; value[i] != '\0'; i++) {
        if (start + i >= PREFIXES_SIZE - 1 || !(value[i] == ',' || is_name_character(value[i])))
            return false;
    }

    struct text list = {.data = prefixes, .capacity = PREFIXES_SIZE, .length = kept};

    prefixes[kept] = '\0';
    /* An empty prefix, left by a stray comma, would select every case. */
    for (const char *next = value; *next != '\0'; next++) {
        const bool starts_prefix = next == value || next[-1] == ',';

        if (*next != ',')
            text_add(&list, "%s%c", starts_prefix && list.length > 0 ? "," : "", *next);
    }
    return true;
}

static bool set_only(struct options *options, const char *value, struct text *expected)
{
    return set_prefixes(options->only, 0, value, expected);
}

/* Each require= adds to those before it, since dropping one could turn a FAIL into a PASS. An empty one clears them. */
static bool set_require(struct options *options, const char *value, struct text *expected)
{
    return set_prefixes(options->require, value[0] != '\0' ? text_length(options->require) : 0, value, expected);
}

static bool set_repeat(struct options *options, const char *value, struct text *expected)
{
    return read_count(value, 1, MAX_REPEATS, &options->repeats, expected);
}

static bool set_hold(struct options *options, const char *value, struct text *expected)
{
    const bool valid = read_count(value, 0, MAX_HOLD_SECONDS, &options->hold_seconds, expected);

    text_add(expected, ", in seconds");
    return valid;
}

static bool set_seed(struct options *options, const char *value, struct text *expected)
{
    uint64_t seed = 0;

    text_add(expected, "a number of at most 64 bits");
    if (!take_number(&value, &seed) || *value != '\0')
        return false;
    options->seed = seed;
    return true;
}

static bool set_random(struct options *options, const char *value, struct text *expected)
{
    return read_count(value, 0, MAX_RANDOM, &options->random, expected);
}

static bool set_core_number(struct options *options, const char *value, struct text *expected)
{
    if (!read_count(value, 0, MAX_CORE, &options->core, expected))
        return false;
    options->cores = CORES_ONE;
    return true;
}

static bool take_field(const char **cursor, uint64_t *number)
{
    if (**cursor != ',' && **cursor != ':')
        return true;
    (*cursor)++;
    return take_number(cursor, number);
}

static bool set_serial_address(struct options *options, const char *value, struct text *expected)
{
    uint64_t address = 0;
    uint64_t stride = 1;
    uint64_t clock_hz = 0;

    text_add(expected, "a port such as 0x2f8, an MMIO address and a stride of 1, 2, 4 or 8 such as 0xfe032000,4");
    if (text_starts_with(value, "mmio:"))
        value += text_length("mmio:");
    if (!text_starts_with(value, "0x") || !take_number(&value, &address) || !take_field(&value, &stride) ||
        !take_field(&value, &clock_hz) || *value != '\0' || clock_hz > UINT32_MAX)
        return false;

    const bool is_port = address >= FIRST_UART_PORT && address <= LAST_UART_PORT && stride == 1;
    const bool is_mmio = address > UINT16_MAX && address >> 52 == 0 &&
                         (stride == 1 || stride == 2 || stride == 4 || stride == 8) && address % stride == 0;

    if (!is_port && !is_mmio)
        return false;
    options->serial = (struct serial_options){
        .choice = is_port ? SERIAL_PORT : SERIAL_MMIO,
        .address = address,
        .stride = (uint32_t)stride,
        .clock_hz = (uint32_t)clock_hz,
        .baud = options->serial.baud,
    };
    return true;
}

static bool set_baud(struct options *options, const char *value, struct text *expected)
{
    return read_count(value, MIN_BAUD, MAX_BAUD, &options->serial.baud, expected);
}

static bool set_pace(struct options *options, const char *value, struct text *expected)
{
    const bool valid = read_count(value, 0, MAX_PACE_MS, &options->pace_ms, expected);

    text_add(expected, ", the milliseconds to rest after each line");
    return valid;
}

static bool set_copies(struct options *options, const char *value, struct text *expected)
{
    return read_count(value, 1, MAX_COPIES, &options->copies, expected);
}

static void choose_layout(struct options *options, size_t index)
{
    options->layout = index == 0 ? NULL : layout_at(index - 1);
}

static void choose_cores(struct options *options, size_t index)
{
    options->cores = (enum core_choice)index;
    options->core = 0;
}

static void choose_serial(struct options *options, size_t index)
{
    options->serial = (struct serial_options){.stride = 1, .baud = options->serial.baud};
    options->serial.choice = index < FIRST_COM_NAME ? (enum serial_choice)index : SERIAL_PORT;
    if (index >= FIRST_COM_NAME)
        options->serial.address = com_port_address(index - FIRST_COM_NAME);
}

static void choose_save(struct options *options, size_t index)
{
    options->save = index != 0;
}

static void choose_after(struct options *options, size_t index)
{
    options->after = (enum after_run)index;
}

/* A key takes names from a list, or values that it reads itself, or both. */
static const struct key {
    const char *name;
    name_list *names;
    void (*choose)(struct options *options, size_t index);
    bool (*set)(struct options *options, const char *value, struct text *expected);
} keys[] = {
    {"only", .set = set_only},
    {"require", .set = set_require},
    {"repeat", .set = set_repeat},
    {"hold", .set = set_hold},
    {"layout", .names = layout_names, .choose = choose_layout},
    {"seed", .set = set_seed},
    {"random", .set = set_random},
    {"core", .names = core_names, .choose = choose_cores, .set = set_core_number},
    {"serial", .names = serial_names, .choose = choose_serial, .set = set_serial_address},
    {"baud", .set = set_baud},
    {"pace", .set = set_pace},
    {"copies", .set = set_copies},
    {"save", .names = switch_names, .choose = choose_save},
    {"after", .names = after_names, .choose = choose_after},
    {"bench", .set = set_bench},
    {"event", .set = set_event},
    {"period", .set = set_period},
    {"jitter", .set = set_jitter},
    {"samples", .set = set_samples},
    {"warmup", .set = set_warmup},
    {"filter", .set = set_filter},
    {"ring", .set = set_ring},
    {"timeout", .set = set_timeout},
    {"buffer", .set = set_buffer},
};

static const char *key_names(size_t index)
{
    return index < COUNT_OF(keys) ? keys[index].name : NULL;
}

static bool apply_value(struct options *options, const struct key *key, const char *value, struct text *complaint)
{
    char buffer[TEXT_LINE_SIZE];
    struct text expected = text_over(buffer, sizeof buffer);
    size_t index = 0;

    if (key->names != NULL && names_find(key->names, value, &index)) {
        key->choose(options, index);
        return true;
    }
    if (key->set != NULL && key->set(options, value, &expected))
        return true;

    const char *nearest = key->names != NULL ? names_nearest(key->names, value) : NULL;

    text_add(complaint, "wrong value in '%s=%.40s': ", key->name, value);
    if (nearest != NULL)
        text_add(complaint, "did you mean '%s=%s'? ", key->name, nearest);
    text_add(complaint, "%s= takes %s", key->name, expected.data);
    if (key->names != NULL) {
        text_add(complaint, "%s", expected.length > 0 ? ", " : "");
        names_add_all(complaint, key->names);
    }
    return false;
}

static void complain_of_name(struct setting setting, struct text *complaint)
{
    const char *bare = setting.name;
    size_t index = 0;

    while (*bare == '-')
        bare++;

    const bool wants_help = text_equal(bare, "help");
    const char *command = wants_help ? NULL : names_nearest(command_names, bare);
    const char *key = wants_help ? NULL : names_nearest(key_names, bare);

    if (names_find(key_names, setting.name, &index)) {
        text_add(complaint, "'%s' needs a value: write %s=VALUE", setting.name, setting.name);
        return;
    }
    text_add(complaint, "unknown %s '%.40s': ", setting.value == NULL ? "command" : "option", setting.name);
    if (command != NULL && (key == NULL || setting.value == NULL)) {
        text_add(complaint, "did you mean the command '%s'?", command);
    } else if (key != NULL) {
        text_add(complaint, "did you mean '%s='?", key);
    } else {
        text_add(complaint, "give a command (");
        names_add_all(complaint, command_names);
        text_add(complaint, ") and any KEY=VALUE (");
        names_add_all(complaint, key_names);
        text_add(complaint, ")");
    }
}

bool setting_apply(struct options *options, struct setting setting, struct text *complaint)
{
    size_t index = 0;

    if (setting.value == NULL && names_find(command_names, setting.name, &index)) {
        options->command = (enum command)index;
        return true;
    }
    if (setting.value != NULL && names_find(key_names, setting.name, &index))
        return apply_value(options, &keys[index], setting.value, complaint);
    complain_of_name(setting, complaint);
    return false;
}

bool setting_looks_ours(struct setting setting)
{
    return names_resemble(setting.value == NULL ? command_names : key_names, setting.name);
}

struct options options_default(void)
{
    return (struct options){.seed = 1,
                            .random = 8,
                            .repeats = 1,
                            .serial.stride = 1,
                            .copies = 1,
                            .save = true,
                            .sampling = sampling_default()};
}

const char *command_name(enum command command)
{
    return command_names(command);
}

uint16_t com_port_address(size_t index)
{
    static const uint16_t addresses[COM_PORT_COUNT] = {0x3F8, 0x2F8, 0x3E8, 0x2E8};

    return addresses[index];
}

static void describe_serial(struct text *text, const struct serial_options *serial)
{
    if (serial->choice == SERIAL_PORT || serial->choice == SERIAL_MMIO) {
        text_add(text, " serial=0x%lx", serial->address);
        if (serial->choice == SERIAL_MMIO || serial->clock_hz != 0)
            text_add(text, ",%u", serial->stride);
        if (serial->clock_hz != 0)
            text_add(text, ",%u", serial->clock_hz);
    } else if (serial->choice != SERIAL_AUTO) {
        text_add(text, " serial=%s", serial_names(serial->choice));
    }
    if (serial->baud != 0)
        text_add(text, " baud=%u", serial->baud);
}

void options_describe(struct text *text, const struct options *options)
{
    if (options->command == COMMAND_SAMPLE)
        sampling_describe(text, &options->sampling);
    text_add(text, "seed=%lu", options->seed);
    if (options->command != COMMAND_SAMPLE)
        text_add(text, " random=%u", options->random);
    if (options->cores == CORES_ONE)
        text_add(text, " core=%u", options->core);
    else
        text_add(text, " core=%s", core_names(options->cores));
    if (options->layout != NULL)
        text_add(text, " layout=%s", options->layout->name);
    if (options->only[0] != '\0')
        text_add(text, " only=%s", options->only);
    if (options->require[0] != '\0')
        text_add(text, " require=%s", options->require);
    if (options->repeats != 1)
        text_add(text, " repeat=%u", options->repeats);
    if (options->hold_seconds != 0)
        text_add(text, " hold=%u", options->hold_seconds);
    describe_serial(text, &options->serial);
    if (options->pace_ms != 0)
        text_add(text, " pace=%u", options->pace_ms);
    if (options->copies != 1)
        text_add(text, " copies=%u", options->copies);
    if (!options->save)
        text_add(text, " save=off");
    if (options->after != AFTER_PAUSE)
        text_add(text, " after=%s", after_names(options->after));
}
