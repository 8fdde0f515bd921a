#include "tools/lbrlab/commands/shared/view_selection.h"

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/terminal/messages.h"
#include "tools/lbrlab/terminal/options.h"

static struct strings split_words(const char *option, struct strings *words)
{
    struct strings parts = {0};

    for (size_t i = 0; i < words->count; i++) {
        char *rest = words->items[i];

        if (rest[strspn(rest, ",")] == '\0')
            die(EXIT_USAGE, "--%s needs a value", option);
        for (const char *part; (part = strsep(&rest, ",")) != NULL;) {
            if (part[0] != '\0')
                strings_add(&parts, part);
        }
    }
    strings_clear(words);
    return parts;
}

static struct number_ranges read_ranges(const char *option, struct strings *words)
{
    struct strings parts = split_words(option, words);
    struct number_ranges ranges = {0};

    for (size_t i = 0; i < parts.count; i++) {
        char *dash = strchr(parts.items[i] + 1, '-');

        if (dash != NULL)
            *dash = '\0';

        const uint32_t first = read_whole_number(option, parts.items[i], 0, INT32_MAX);
        const uint32_t last = dash != NULL ? read_whole_number(option, dash + 1, first, INT32_MAX) : first;

        APPEND(ranges.items, ranges.count, (struct number_range){first, last});
    }
    strings_clear(&parts);
    return ranges;
}

void take_selection(struct selection *selection, struct selection_words *words)
{
    selection->comms = split_words("comm", &words->comms);
    selection->dsos = split_words("dso", &words->dsos);
    selection->pids = read_ranges("pid", &words->pids);
    selection->cpus = read_ranges("cpu", &words->cpus);
}

void clear_selection(struct selection *selection)
{
    strings_clear(&selection->comms);
    strings_clear(&selection->dsos);
    free(selection->pids.items);
    free(selection->cpus.items);
}
