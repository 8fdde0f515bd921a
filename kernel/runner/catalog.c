#include "kernel/runner/catalog.h"

#include "lib/options/prefixes.h"

/* Each repeat goes on to new seeds. */
static bool entry_at(struct catalog_entry *entry, uint32_t overall_position, const struct options *options)
{
    const uint32_t first_random = suite_case_count + register_case_count;
    const uint32_t first_sequence = first_random + options->random;
    const uint32_t repeat = overall_position / (first_sequence + options->sequences);
    const uint32_t position = overall_position % (first_sequence + options->sequences);

    *entry = (struct catalog_entry){.seed = options->seed + repeat};
    if (position < suite_case_count) {
        entry->assembled = &suite_cases[position];
        text_set(entry->name, sizeof entry->name, "%s", entry->assembled->name);
    } else if (position < first_random) {
        entry->registers = &register_cases[position - suite_case_count];
        text_set(entry->name, sizeof entry->name, "%s", entry->registers->name);
    } else if (position < first_sequence) {
        entry->seed = options->seed + (uint64_t)repeat * options->random + (position - first_random);
        text_set(entry->name, sizeof entry->name, "random/%lu", entry->seed);
    } else {
        entry->is_sequence = true;
        entry->seed = options->seed + (uint64_t)repeat * options->sequences + (position - first_sequence);
        text_set(entry->name, sizeof entry->name, "sequence/%lu", entry->seed);
    }
    return repeat < options_repeats(options);
}

bool catalog_entry_holds(const struct catalog_entry *entry)
{
    return entry->assembled != NULL && (entry->assembled->flags & HOLDS);
}

static bool is_selected(const struct catalog_entry *entry, const struct options *options)
{
    /* Only running a case shows whether it would skip. */
    if (options->command == COMMAND_INFO && options->require[0] != '\0' && !entry->required)
        return false;
    if (catalog_entry_holds(entry))
        return options->hold_seconds != 0;
    return options->only[0] == '\0' || prefixes_match(options->only, entry->name);
}

bool catalog_next(struct catalog_entry *entry, uint32_t *position, const struct options *options)
{
    while (entry_at(entry, *position, options)) {
        ++*position;
        entry->required = prefixes_match(options->require, entry->name);
        if (is_selected(entry, options))
            return true;
    }
    return false;
}

uint32_t catalog_count(const struct options *options)
{
    struct catalog_entry entry;
    uint32_t count = 0;

    for (uint32_t position = 0; catalog_next(&entry, &position, options);)
        count++;
    return count;
}

static bool check_list(const char *key, const char *list, const struct options *options, struct text *reason)
{
    for (struct prefix prefix; prefix_take(&list, &prefix);) {
        struct catalog_entry entry;
        bool found = false;

        for (uint32_t position = 0; !found && catalog_next(&entry, &position, options);)
            found = prefix_matches(prefix, entry.name);
        if (!found)
            return REFUSE(reason, "%s=%.*s: no case of this run has a name that starts so; the list command shows them",
                          key, (int)prefix.length, prefix.start);
    }
    return true;
}

bool catalog_check_prefixes(const struct options *options, struct text *reason)
{
    struct options checking = *options;

    checking.command = COMMAND_CHECK;
    return check_list("only", options->only, &checking, reason) &&
           check_list("require", options->require, &checking, reason);
}
