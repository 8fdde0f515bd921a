#include "tools/witness/options.h"

#include <string.h>

#include "lib/options/numbers.h"

enum {
    DEFAULT_RANDOM = 12,
    MOST_RANDOM = 100000,
};

const char witness_usage[] =
    "Usage: lbrlab-witness [KEY=VALUE]...\n"
    "Runs lbrlab's ring-3 cases under perf_event_open, and writes a log that `lbrlab check` reads.\n"
    "\n"
    "  only=PREFIX[,PREFIX]...  run only the cases whose names start so\n"
    "  random=N                 the number of random programs (12)\n"
    "  seed=N                   the first one's seed (1)\n"
    "  types=report|strict      whether it fails a case if Linux and the perf policy differ (report)\n"
    "\n"
    "Exit status: 0 PASS, 1 FAIL, 2 USAGE, 3 BROKEN, 4 SKIP.\n";

static const char *value_after(const char *argument, const char *key)
{
    return text_starts_with(argument, key) ? argument + strlen(key) : NULL;
}

static bool parse_one(struct witness_options *options, const char *argument, struct text *expected)
{
    const char *only = value_after(argument, "only=");
    const char *random = value_after(argument, "random=");
    const char *seed = value_after(argument, "seed=");
    const char *types = value_after(argument, "types=");

    if (only != NULL) {
        options->selection.only = only;
        return true;
    }
    if (random != NULL)
        return read_count(random, 0, MOST_RANDOM, &options->selection.random, expected);
    if (seed != NULL) {
        text_add(expected, "a number");
        return take_number(&seed, &options->selection.seed) && *seed == '\0';
    }
    if (types != NULL) {
        text_add(expected, "report or strict");
        options->strict = text_equal(types, "strict");
        return options->strict || text_equal(types, "report");
    }
    text_add(expected, "only=, random=, seed= or types=");
    return false;
}

static bool every_prefix_selects(const struct selection *selection, struct text *error)
{
    for (const char *rest = selection->only; *rest != '\0';) {
        const size_t length = strcspn(rest, ",");
        char prefix[CASE_NAME_SIZE + 1];

        text_set(prefix, sizeof prefix, "%.*s", (int)length, rest);
        if (length == 0 || linux_cases_count(&(struct selection){prefix, selection->seed, selection->random}) == 0) {
            text_add(error, "only: no case that runs under Linux starts with '%s'", prefix);
            return false;
        }
        rest += length + (rest[length] == ',');
    }
    return true;
}

bool witness_options_parse(struct witness_options *options, char *const *arguments, struct text *error)
{
    *options = (struct witness_options){.selection = {.only = "", .seed = 1, .random = DEFAULT_RANDOM}};
    for (; *arguments != NULL; arguments++) {
        char buffer[PHRASE_SIZE];
        struct text expected = text_over(buffer, sizeof buffer);

        if (!parse_one(options, *arguments, &expected)) {
            text_add(error, "'%.60s': expected %s", *arguments, buffer);
            return false;
        }
    }
    return every_prefix_selects(&options->selection, error);
}
