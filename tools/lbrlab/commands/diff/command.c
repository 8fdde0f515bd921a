#include <stdlib.h>

#include "tools/lbrlab/commands/commands.h"
#include "tools/lbrlab/commands/diff/comparison.h"
#include "tools/lbrlab/terminal/messages.h"
#include "tools/lbrlab/terminal/print_json.h"

static void reverse(struct strings *strings)
{
    for (size_t i = 0; i < strings->count / 2; i++) {
        char *first = strings->items[i];

        strings->items[i] = strings->items[strings->count - 1 - i];
        strings->items[strings->count - 1 - i] = first;
    }
}

/* A side is one benchmark at one point. */
static void check_log(const struct recording_facts *facts)
{
    struct error error = {0};

    if (!sampled_run_check_method(facts->log, &error))
        die(EXIT_USAGE, "%s: %s", facts->path, error.message);
    for (size_t i = 1; i < facts->repeat_count; i++) {
        if (facts->repeats[i].bench != facts->repeats[0].bench)
            die(EXIT_USAGE, "%s has several benchmarks; pick one with --bench, or give this log alone", facts->path);
        if (facts->repeats[i].arg != facts->repeats[0].arg)
            die(EXIT_USAGE, "%s is a sweep; pick a point with --arg, or one for each side with two", facts->path);
    }
}

/* A traced call that took no branch is a result, where a sample without records is none. */
static void check_stacks(struct recording *recording)
{
    const struct recording_facts *facts = recording_facts(recording);
    const struct flow *flow = recording_flow(recording);

    if (facts->is_log && (is_trace(facts) ? flow->samples : flow->records) == 0)
        die(EXIT_USAGE, "%s: it has no branch stacks; see what lbrlab check says of it", facts->path);
}

static void read_side(struct view *view, size_t side)
{
    const char *path = view->paths.items[view->paths.count == 1 ? 0 : side];
    struct error error = {0};

    if (!view_read_input(view, path, &error))
        die(EXIT_USAGE, "%s", error.message);
    if (recording_facts(view->inputs[side].recording)->is_log)
        check_log(recording_facts(view->inputs[side].recording));
}

/* A single input, of which no option names two parts, must be a log of two benchmarks. */
static void check_single_input(const struct view *view)
{
    const struct recording_facts *facts = recording_facts(view->inputs[0].recording);

    if (!facts->is_log)
        die(EXIT_USAGE, "%s is a perf.data, so diff needs a second input", facts->path);
    if (!facts->log->sampling.has_bench[1])
        die(EXIT_USAGE, "%s has one benchmark, so diff needs a second input, or a log from bench=a.elf,b.elf",
            facts->path);
}

static void read_sides(struct view *view)
{
    const bool takes_first_benches = view->paths.count == 1 && view->benches.count < SIDES &&
                                     view->args.count < SIDES && view->runs.count < SIDES && view->events.count < SIDES;

    if (takes_first_benches && view->benches.count > 0)
        die(EXIT_USAGE, "--bench needs two logs, or a second --bench");
    if (takes_first_benches) {
        strings_add(&view->benches, "1");
        strings_add(&view->benches, "2");
    }
    for (size_t side = 0; side < SIDES; side++) {
        read_side(view, side);
        if (takes_first_benches)
            check_single_input(view);
        /* Of files that have no build id, a recording takes the first that matches. So B gets the last one first. */
        reverse(&view->elf_paths);
    }
    view_check_inputs(view);
    if (is_trace(recording_facts(view->inputs[0].recording)) != is_trace(recording_facts(view->inputs[1].recording)))
        die(EXIT_USAGE, "only one of A and B is a trace, and its figures do not compare with those of samples");
    for (size_t side = 0; side < SIDES; side++)
        check_stacks(view->inputs[side].recording);
}

static bool has_wanted_site(const struct comparison *comparison, const char *symbol)
{
    for (size_t i = 0; i < comparison->sites.count; i++) {
        if (site_is_wanted(comparison->ranking[i], symbol))
            return true;
    }
    return symbol == NULL;
}

static void print_both_notes(struct recording *const recordings[SIDES], enum note_scope scope)
{
    const struct recording_facts *first = recording_facts(recordings[0]), *second = recording_facts(recordings[1]);

    print_notes_as("A", recordings[0], scope);
    print_notes_as("B", recordings[1], scope);
    if (first->filter != second->filter || !text_equal(first->event, second->event) ||
        !text_equal(first->cpu, second->cpu))
        print_error("A and B differ in event, branch filter or CPU, which changes the figures too");
}

static int compare(struct view *view)
{
    struct comparison comparison = {.recordings = {view->inputs[0].recording, view->inputs[1].recording}};

    comparison_make(&comparison);

    const bool found = has_wanted_site(&comparison, view->symbol);

    if (found)
        (view->json ? comparison_print_json : comparison_print_text)(&comparison, view);
    else
        print_error("no recorded branch starts in a function called '%s'", view->symbol);
    print_both_notes(comparison.recordings, view->json ? NOTES_WITH_FILES : NOTES_WITHOUT_SYNTHETIC);
    comparison_clear(&comparison);
    return found ? EXIT_SUCCESS : EXIT_USAGE;
}

int diff_command(int argc, char **argv)
{
    struct view *view = &(struct view){.takes_two_inputs = true, .reading.takes_figures = true};
    const struct command_option options[] = {
        TEXT_OPTION("symbol", "NAME", &view->symbol, "only this function"),
        NUMBER_OPTION("top", "N", &view->top, 0, INT32_MAX, "how many rows; 0 for all (default: 15, or in JSON, all)"),
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "Usage: lbrlab diff [OPTION...] INPUT INPUT\n"
                 "       lbrlab diff [OPTION...] LOG\n"
                 "Compares two versions of the code by function and source line. A single LOG\n"
                 "has both, from bench=a.elf,b.elf. Give --elf for each; if they have no build\n"
                 "ids, in the order of the inputs. Of two --bench, --arg, --run or --event\n"
                 "options, the first is for A and the second for B.\n",
        .options = options,
    };

    view_parse(view, syntax, argc, argv);
    read_sides(view);
    return view_end(view, compare(view));
}
