#include "tools/lbrlab/commands/diff/command.h"

#include <stdlib.h>

#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/commands/diff/comparison.h"
#include "tools/lbrlab/profile/stacks.h"

static const struct view_syntax syntax = {
    .usage = "Usage: lbrlab diff [OPTION...] INPUT INPUT\n"
             "       lbrlab diff [OPTION...] LOG\n"
             "Compares two versions of the code by function and source line. A single LOG\n"
             "has both, from bench=a.elf,b.elf. Give --elf for each; if they have no build\n"
             "ids, in the order of the inputs.\n\n"
             "  --symbol NAME    only this function\n"
             "  --top N          how many rows; 0 for all (default: 15, or in JSON, all)\n",
    .features = VIEW_SYMBOL | VIEW_TOP | VIEW_TWO_INPUTS,
};

static unsigned count_benches(const struct recording *recording)
{
    const struct recording_facts *facts = recording_facts(recording);
    unsigned seen = 0;

    for (size_t i = 0; i < facts->repeat_count; i++)
        seen |= 1U << facts->repeats[i].bench;
    return (unsigned)__builtin_popcount(seen);
}

/* Where nothing else tells two files apart, the first that fits is used; so B looks at them from the other end. */
static void reverse_elf_paths(struct view_options *options)
{
    for (size_t i = 0; i < options->elf_count / 2; i++) {
        const char *path = options->elf_paths[i];

        options->elf_paths[i] = options->elf_paths[options->elf_count - 1 - i];
        options->elf_paths[options->elf_count - 1 - i] = path;
    }
}

static bool open_sides(struct recording *recordings[SIDES], struct view_options sides[SIDES])
{
    const bool is_single = sides[0].input_count == 1;

    if (is_single && sides[0].bench != NULL) {
        print_error("--bench needs two logs; of a single one, diff compares the first two benchmarks");
        return false;
    }
    reverse_elf_paths(&sides[1]);
    for (size_t side = 0; side < SIDES; side++) {
        const char *path = sides[side].inputs[is_single ? 0 : side];

        if (is_single) {
            sides[side].bench = side == 0 ? "1" : "2";
            sides[side].input_count = SIDES;
        }
        recordings[side] = recording_open(path, &sides[side]);
        if (recordings[side] == NULL)
            return false;
        if (is_single && !recording_facts(recordings[side])->is_log) {
            print_error("%s is a perf.data, so diff needs a second input", path);
            return false;
        }
        if (is_single && recording_facts(recordings[side])->benches[1].name[0] == '\0') {
            print_error("%s has one benchmark, so diff needs a second input, or a log from bench=a.elf,b.elf", path);
            return false;
        }
        if (count_benches(recordings[side]) > 1) {
            print_error("%s has several benchmarks; pick one with --bench, or give this log alone", path);
            return false;
        }
    }
    return recordings_use_named_files(recordings, SIDES);
}

static bool has_wanted_site(const struct comparison *comparison, const struct view_options *options)
{
    for (size_t i = 0; i < comparison->site_count; i++) {
        if (site_is_wanted(comparison->sites[i], options))
            return true;
    }
    return options->symbol == NULL;
}

static void print_notes(struct recording *const recordings[SIDES])
{
    const struct recording_facts *first = recording_facts(recordings[0]), *second = recording_facts(recordings[1]);

    for (size_t side = 0; side < SIDES; side++) {
        const struct strings *notes = recording_notes(recordings[side]);

        for (size_t i = 0; i < notes->count; i++)
            print_error("%c: %s", "AB"[side], notes -> items[i]);
    }
    if (first->filter != second->filter || !text_equal(first->event, second->event) ||
        !text_equal(first->cpu, second->cpu))
        print_error("A and B differ in event, branch filter or CPU, which changes the figures too");
}

int diff_command(int argc, char **argv)
{
    struct view_options sides[SIDES];
    struct comparison comparison = {0};
    int status;

    if (!view_parse(&sides[0], &syntax, argc, argv, &status))
        return status;
    sides[1] = sides[0];
    status = EXIT_USAGE;
    if (open_sides(comparison.recordings, sides)) {
        comparison_make(&comparison);
        if (has_wanted_site(&comparison, &sides[0])) {
            (sides[0].json ? comparison_print_json : comparison_print_text)(&comparison, &sides[0]);
            status = EXIT_SUCCESS;
        } else {
            print_error("no recorded branch starts in a function called '%s'", sides[0].symbol);
        }
        print_notes(comparison.recordings);
    }
    for (size_t side = 0; side < SIDES; side++)
        recording_close(comparison.recordings[side]);
    comparison_clear(&comparison);
    return status;
}
