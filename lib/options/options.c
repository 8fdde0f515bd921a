/* The image's options. A new one is a field of struct options, a row here, and a line in its page and the man page. */
#include "lib/options/options.h"

#include "lib/options/sweep.h"
#include "lib/options/values.h"

enum { DEFAULT_CALLS = 21 }; /* enough for a median that the first, cold calls do not move */

#define IN(member) KEY_FIELD(options, member)

const struct name_list command_names =
    NAMES([COMMAND_CHECK] = "check", [COMMAND_INFO] = "info", [COMMAND_LIST] = "list", [COMMAND_SAMPLE] = "sample",
          [COMMAND_TRACE] = "trace", [COMMAND_COUNT] = "count");

/* Logs give the values in this order, those for benchmarks first. */
/* clang-format off */
const struct key option_keys[] = {
    {.name = "seed", IN(seed), .type = &key_number, .most = UINT64_MAX, .initial = "1", .always_logged = true},
    {.name = "random", IN(random), .type = &key_number, .most = 100000, .initial = "8",
     .scope = FOR_CASES, .always_logged = true},
    {.name = "sequences", IN(sequences), .type = &key_number, .most = 100000, .initial = "16", .scope = FOR_CASES},
    {.name = "core", IN(core), .type = &key_core, .most = 65535, .initial = "types",
     .names = NAMES([CORES_TYPES] = "types", [CORES_ALL] = "all"), .always_logged = true},
    {.name = "layout", .offset = offsetof(struct options, layout), .type = &key_layout, .initial = "auto",
     .names = {.at = layout_name_at}},
    {.name = "only", IN(only), .type = &key_prefixes},
    /* Each adds to those before it, since dropping one could turn a FAIL into a PASS. */
    {.name = "require", IN(require), .type = &key_more_prefixes},
    {.name = "repeat", IN(repeats), .type = &key_number, .least = 1, .most = MAX_REPEATS},
    {.name = "hold", IN(hold_seconds), .type = &key_number, .most = 86400, .unit = "in seconds", .initial = "0"},

    {.name = "serial", IN(serial), .type = &key_serial, .initial = "auto",
     .names = NAMES([SERIAL_AUTO] = "auto", [SERIAL_OFF] = "off", [SERIAL_CONSOLE] = "console",
                    "com1", "com2", "com3", "com4")},
    {.name = "baud", IN(serial.baud), .type = &key_number, .least = 300, .most = 4000000},
    {.name = "flow", IN(serial.flow), .type = &key_choice, .initial = "auto",
     .names = NAMES([FLOW_AUTO] = "auto", [FLOW_OFF] = "off", [FLOW_ON] = "on")},
    {.name = "pace", IN(pace_ms), .type = &key_number, .most = 1000, .initial = "0",
     .unit = "the milliseconds to rest after each line"},
    {.name = "copies", IN(copies), .type = &key_number, .least = 1, .most = 20, .initial = "1"},
    {.name = "save", IN(save), .type = &key_choice, .initial = "on", .names = NAMES([false] = "off", [true] = "on")},
    {.name = "after", IN(after), .type = &key_choice, .initial = "pause",
     .names = NAMES([AFTER_PAUSE] = "pause", [AFTER_EXIT] = "exit", [AFTER_WAIT] = "wait", [AFTER_REBOOT] = "reboot",
                    [AFTER_POWEROFF] = "poweroff")},

    {.name = "event", IN(sampling.event), .type = &key_event, .initial = DEFAULT_EVENT,
     .scope = FOR_SAMPLING, .always_logged = true},
    {.name = "events", IN(sampling.events), .type = &key_events, .scope = FOR_COUNTING},
    /* With the most jitter, the longest period is still below 2^31. */
    {.name = "period", IN(sampling.period), .type = &key_number, .least = LEAST_PERIOD, .most = 1000000000,
     .initial = "1009", .scope = FOR_SAMPLING, .always_logged = true},
    {.name = "jitter", IN(sampling.jitter_percent), .type = &key_number, .most = 50, .initial = "6",
     .unit = "the percentage by which a period may differ", .scope = FOR_SAMPLING, .always_logged = true},
    {.name = "bench", IN(sampling.benches), .type = &key_benches, .scope = FOR_BENCHMARKS},
    {.name = "arg", IN(sampling.args), .type = &key_sweep, .scope = FOR_BENCHMARKS},
    {.name = "filter", IN(sampling.filter), .type = &key_filter, .scope = FOR_RECORDING},
    {.name = "samples", IN(sampling.samples), .type = &key_number, .most = 100000000, .initial = "0",
     .scope = FOR_SAMPLING},
    {.name = "warmup", IN(sampling.warmups), .type = &key_number, .most = 1000000, .initial = "0",
     .scope = FOR_BENCHMARKS, .always_logged = true},
    {.name = "ring", IN(sampling.ring), .type = &key_ring, .initial = "3",
     .scope = FOR_BENCHMARKS, .always_logged = true},
    /* A 40-bit counter lasts little longer than the most. JOB_TIMEOUT_US in boot/cores.c depends on it too. */
    {.name = "timeout", IN(sampling.timeout), .type = &key_number, .least = 1, .most = 250, .unit = "in seconds",
     .initial = "60", .scope = FOR_BENCHMARKS, .always_logged = true},
    {.name = "buffer", IN(sampling.buffer_mib), .type = &key_number, .least = 1, .most = 2048, .unit = "in MiB",
     .initial = "16", .scope = FOR_SAMPLING, .always_logged = true},
    {.name = NULL},
};
/* clang-format on */

struct options options_default(void)
{
    struct options options = {.command = COMMAND_CHECK};

    keys_set_defaults(option_keys, &options);
    return options;
}

const char *command_name(enum command command)
{
    return names_at(command_names, command);
}

uint32_t options_repeats(const struct options *options)
{
    if (options->repeats != 0)
        return options->repeats;
    return options->command == COMMAND_TRACE || options->command == COMMAND_COUNT ? DEFAULT_CALLS : 1;
}

uint32_t options_events(char names[MAX_EVENTS][EVENT_NAME_SIZE], const struct options *options)
{
    const char *list = options->sampling.events;

    if (options->command != COMMAND_COUNT)
        return options->command == COMMAND_SAMPLE ? split_events(names, options->sampling.event) : 0;
    return split_events(names, list[0] != '\0' ? list : "cycles,instructions,branches,branch-misses");
}

/* Appends KEY=VALUE and a space, unless the value goes without saying. */
static void describe_key(struct text *text, const struct key *key, const struct options *options,
                         const struct options *defaults)
{
    char value[OPTION_LINE_MAX + 1];
    char usual[TEXT_LINE_SIZE];
    struct text value_text = text_over(value, sizeof value);
    struct text usual_text = text_over(usual, sizeof usual);

    key_write(key, options, &value_text);
    key_write(key, defaults, &usual_text);
    if (key->always_logged || !text_equal(value, usual))
        text_add(text, "%s=%s ", key->name, value);
}

static bool concerns(enum key_scope scope, enum command command)
{
    switch (scope) {
    case FOR_CASES:
        return !runs_benchmarks(command);
    case FOR_BENCHMARKS:
        return runs_benchmarks(command);
    case FOR_RECORDING:
        return command == COMMAND_SAMPLE || command == COMMAND_TRACE;
    case FOR_SAMPLING:
        return command == COMMAND_SAMPLE;
    case FOR_COUNTING:
        return command == COMMAND_COUNT;
    default:
        return true;
    }
}

void options_describe(struct text *text, const struct options *options)
{
    const struct options defaults = options_default();

    for (const struct key *key = option_keys; key->name != NULL; key++) {
        if (key->scope >= FOR_BENCHMARKS && concerns(key->scope, options->command))
            describe_key(text, key, options, &defaults);
    }
    for (const struct key *key = option_keys; key->name != NULL; key++) {
        if (key->scope < FOR_BENCHMARKS && concerns(key->scope, options->command))
            describe_key(text, key, options, &defaults);
    }
    text_trim(text);
}
