#include "tools/lbrlab/commands/shared/view.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/lbrlab/commands/shared/point_option.h"
#include "tools/lbrlab/commands/shared/view_selection.h"
#include "tools/lbrlab/terminal/colour.h"
#include "tools/lbrlab/terminal/messages.h"
#include "tools/lbrlab/html/profile_page.h"

enum {
    MOST_ELF_FILES = 64,
    MOST_WORDS = 1024,
    PAGE_BRANCHES = 20,
};

static const char epilogue[] = "An INPUT is a perf.data with branch stacks or a sampling log; - is standard\n"
                               "input. The exit status is 0, even if only part of it could be read, and 2\n"
                               "for a bad argument or input.\n";

static void check_path(const char *option, const char *path, bool wants_folder)
{
    struct stat status;

    if (path == NULL)
        return;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        die(EXIT_USAGE, "%s %s: %s", option, path, strerror(errno));
    if (wants_folder ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode))
        die(EXIT_USAGE, "%s %s: it is not a %s", option, path, wants_folder ? "folder" : "regular file");
}

void view_parse(struct view *view, struct command_syntax syntax, int argc, char **argv)
{
    const uint32_t inputs = view->takes_two_inputs ? 2 : 1;
    uint32_t colour = COLOUR_IF_TERMINAL;
    struct selection_words words = {0};
    struct recording_options *reading = &view->reading;
    const struct command_option shared[] = {
        FLAG_OPTION("json", &view->json, "write JSON"),
        FLAG_OPTION(
            "raw", &reading->raw,
            "as perf does: keep empty entries, doubled records and impossible blocks, and weigh all records alike"),
        LIST_OPTION("elf", "FILE", &view->elf_paths, MOST_ELF_FILES,
                    "a binary that was sampled, or its debug file; repeatable"),
        INPUT_OPTION("symfs", "FOLDER", &reading->symfs, "look for the recorded paths under this folder"),
        INPUT_OPTION("kallsyms", "FILE", &reading->kallsyms, "a copy of the recorded kernel's /proc/kallsyms"),
        LIST_OPTION("comm", "NAME,...", &words.comms, MOST_WORDS, "only the threads of this name"),
        LIST_OPTION("pid", "N,...", &words.pids, MOST_WORDS, "only this process"),
        LIST_OPTION("cpu", "N-M,...", &words.cpus, MOST_WORDS, "only the samples taken on these CPUs"),
        LIST_OPTION("dso", "FILE,...", &words.dsos, MOST_WORDS, "only this program or library, by name or path"),
        LIST_OPTION("event", "NAME", &view->events, inputs, "only this event, by name or number",
                    .only_once = inputs == 1),
        LIST_OPTION("bench", "NAME", &view->benches, inputs, "of a log: only this benchmark, by name or number",
                    .only_once = inputs == 1),
        LIST_OPTION("arg", "N", &view->args, inputs, POINT_OPTION_HELP, .only_once = inputs == 1),
        LIST_OPTION("run", "N", &view->runs, inputs, "of a log: which run (default: the last that sampled)",
                    .only_once = inputs == 1),
        CHOICE_OPTION("color", WORDS("auto", "always", "never"), &colour, "auto, the default, honours NO_COLOR"),
        {0},
    };

    syntax.shared_options = shared;
    syntax.epilogue = epilogue;
    view->paths = parse_command_line(&syntax, argc, argv);
    take_selection(&reading->selection, &words);
    check_path("--symfs", reading->symfs, true);
    check_path("--kallsyms", reading->kallsyms, false);
    if (view->paths.count != 1 && (view->paths.count != 2 || !view->takes_two_inputs))
        die(EXIT_USAGE, "%s needs %s; see lbrlab %s --help", argv[0],
            view->takes_two_inputs ? "two inputs, or one log" : "one perf.data or log, or - for standard input",
            argv[0]);
    use_colour(colour);
    reading->progress = show_progress;
    /* A closed pipe ends the command at once and quietly, even if its parent ignores the signal. */
    signal(SIGPIPE, SIG_DFL);
}

int view_end(struct view *view, int status)
{
    for (size_t i = 0; i < view->input_count; i++) {
        recording_free(view->inputs[i].recording);
        close(view->inputs[i].descriptor);
    }
    strings_clear(&view->elf_paths);
    strings_clear(&view->benches);
    strings_clear(&view->args);
    strings_clear(&view->runs);
    strings_clear(&view->events);
    clear_selection(&view->reading.selection);
    return status;
}

size_t view_limit(const struct view *view, size_t usual)
{
    if (!option_is_given("top"))
        return usual;
    return view->top > 0 ? view->top : SIZE_MAX;
}

size_t view_shown(const struct view *view, size_t count, size_t usual)
{
    return MIN(count, view_limit(view, usual));
}

void print_rest(size_t count, size_t shown)
{
    if (shown < count)
        printf("  and %zu more; --top 0 shows all\n", count - shown);
}

/* NULL if the option was not given. */
static const char *value_for_input(const struct strings *values, size_t input)
{
    return values->count > 0 ? values->items[MIN(input, values->count - 1)] : NULL;
}

bool view_read_input(struct view *view, const char *path, struct error *error)
{
    const size_t index = view->input_count++;
    const char *run = value_for_input(&view->runs, index);
    struct view_input *input = &view->inputs[index], *first = &view->inputs[0];
    struct error cause = {0};

    view->reading.bench = value_for_input(&view->benches, index);
    view->reading.point = read_point_option(value_for_input(&view->args, index));
    view->reading.run = run != NULL ? read_whole_number("run", run, 1, LOG_MAX_RUNS) : 0;
    view->reading.selection.event = value_for_input(&view->events, index);
    input->recording = recording_new(&view->reading);
    for (size_t i = 0; i < view->elf_paths.count; i++) {
        if (!recording_add_file(input->recording, view->elf_paths.items[i], &cause))
            return error_add(error, "%s: %s", view->elf_paths.items[i], cause.message);
    }
    /* A pipe can be opened only once. */
    input->descriptor = input != first && text_equal(path, view->paths.items[0]) ? dup(first->descriptor)
                                                                                 : recording_open_input(path, &cause);
    return (input->descriptor >= 0 && recording_read(input->recording, path, input->descriptor, &cause)) ||
           error_add(error, "%s: %s", path, cause.message);
}

static void check_named_file(const struct view *view, const char *path)
{
    struct error why = {0};

    for (size_t i = 0; i < view->input_count; i++) {
        why = (struct error){0};
        if (object_store_uses_file(recording_facts(view->inputs[i].recording)->store, path, &why))
            return;
    }
    die(EXIT_USAGE, "%s is not a file that was sampled: %s", path, why.message);
}

void view_check_inputs(const struct view *view)
{
    const struct recording_facts *first = recording_facts(view->inputs[0].recording);
    const struct recording_facts *last = recording_facts(view->inputs[view->input_count - 1].recording);

    if (!first->is_log && !last->is_log && (view->reading.bench != NULL || view->reading.run != 0))
        die(EXIT_USAGE, "%s: it is a perf.data, but --bench and --run are for logs", first->path);
    for (size_t i = 0; i < view->elf_paths.count; i++)
        check_named_file(view, view->elf_paths.items[i]);
}

struct recording *view_open(struct view *view)
{
    struct error error = {0};

    if (!view_read_input(view, view->paths.items[0], &error))
        die(EXIT_USAGE, "%s", error.message);
    view_check_inputs(view);
    return view->inputs[0].recording;
}

int view_save_page(const struct view *view, const struct listing_style *style)
{
    struct recording *recording = view->inputs[0].recording;
    struct error error = {0};

    /* The notes tell what this leaves out. */
    recording_flow(recording);

    struct strings notes = list_notes(recording, NOTES_WITH_FILES);
    const struct profile_page_plan plan = {
        .symbol = view->symbol,
        .order = view->order,
        .most_branches = view_limit(view, PAGE_BRANCHES),
        .most_routines = view_limit(view, LISTING_DEFAULT_ROUTINES),
        .style = *style,
        .notes = &notes,
    };
    const bool saved = profile_page_save(recording, &plan, view->html, &error);

    if (!saved)
        print_error("%s", error.message);
    strings_clear(&notes);
    return saved ? EXIT_SUCCESS : EXIT_BROKEN;
}
