#include "tools/witness/options.h"

#include <string.h>

#define IN(member) KEY_FIELD(witness_options, member)

const struct key witness_keys[] = {
    {.name = "only", IN(selection.only), .type = &key_prefixes},
    {.name = "random", IN(selection.random), .type = &key_number, .most = 100000, .initial = "12"},
    {.name = "seed", IN(selection.seed), .type = &key_number, .most = UINT64_MAX, .initial = "1"},
    {.name = "types", IN(strict), .type = &key_choice, .initial = "report", .names = NAMES("report", "strict")},
    {.name = NULL},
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

static bool apply(struct witness_options *options, const char *argument, struct text *error)
{
    for (const struct key *key = witness_keys; key->name != NULL; key++) {
        const size_t length = strlen(key->name);

        if (strncmp(argument, key->name, length) == 0 && argument[length] == '=')
            return key_apply(key, options, argument + length + 1, error);
    }
    text_add(error, "'%.60s': expected KEY=VALUE, where KEY is ", argument);
    names_add_all(error, keys_names(witness_keys));
    return false;
}

bool witness_options_parse(struct witness_options *options, char *const *arguments, struct text *error)
{
    *options = (struct witness_options){0};
    keys_set_defaults(witness_keys, options);
    for (; *arguments != NULL; arguments++) {
        if (!apply(options, *arguments, error))
            return false;
    }
    return true;
}
