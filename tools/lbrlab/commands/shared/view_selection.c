#include "tools/lbrlab/commands/shared/view_selection.h"

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/terminal/messages.h"
#include "tools/lbrlab/terminal/options.h"

/* Takes the next part off a list with commas, in which "\," stands for a comma. `*rest` is NULL after the last. */
static const char *take_part(char **rest)
{
    char *part = *rest, *from = part, *to = part;

    for (; *from != '\0' && *from != ','; *to++ = *from++)
        from += text_starts_with(from, "\\,");
    *rest = *from != '\0' ? from + 1 : NULL;
    *to = '\0';
    return part;
}

static struct strings split_words(const char *option, struct strings *words)
{
    struct strings parts = {0};

    for (size_t i = 0; i < words->count; i++) {
        char *rest = words->items[i];

        if (rest[strspn(rest, ",")] == '\0')
            die(EXIT_USAGE, "--%s needs a value", option);
        while (rest != NULL) {
            const char *part = take_part(&rest);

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

/* Linux records a file's real path, where a user types ./program or the name of a link. */
static struct strings real_paths_of(const struct strings *names)
{
    struct strings paths = {0};

    for (size_t i = 0; i < names->count; i++) {
        char *path = realpath(names->items[i], NULL);

        strings_add(&paths, path != NULL ? path : names->items[i]);
        free(path);
    }
    return paths;
}

void take_selection(struct selection *selection, struct selection_words *words)
{
    selection->comms = split_words("comm", &words->comms);
    selection->dsos = split_words("dso", &words->dsos);
    selection->real_paths = real_paths_of(&selection->dsos);
    selection->pids = read_ranges("pid", &words->pids);
    selection->cpus = read_ranges("cpu", &words->cpus);
}

void clear_selection(struct selection *selection)
{
    strings_clear(&selection->comms);
    strings_clear(&selection->dsos);
    strings_clear(&selection->real_paths);
    free(selection->pids.items);
    free(selection->cpus.items);
}
