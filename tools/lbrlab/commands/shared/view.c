#include "tools/lbrlab/commands/shared/view.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/lbrlab/commands/shared/view_notes.h"
#include "tools/lbrlab/common/colour.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/common/progress.h"
#include "tools/lbrlab/html/profile_page.h"

enum {
    MOST_ELF_FILES = 64,
    PAGE_BRANCHES = 20,
};

static const char epilogue[] = "An INPUT is a perf.data with branch stacks or a sampling log; - is standard\n"
                               "input. The exit status is 0, even if only part of it could be read, and 2\n"
                               "for a bad argument or input.\n";

static bool check_path(const char *option, const char *path, bool wants_folder)
{
    struct stat status;

    if (path == NULL)
        return true;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        print_error("%s %s: %s", option, path, strerror(errno));
    else if (wants_folder ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode))
        print_error("%s %s: it is not a %s", option, path, wants_folder ? "folder" : "regular file");
    else
        return true;
    return false;
}

static bool check_operands(const struct view *view, const struct view_syntax *syntax, const char *name)
{
    const size_t count = view->line.operands.count;

    if (count == 1 || (count == 2 && syntax->takes_two_inputs))
        return true;
    print_error("%s needs %s; see lbrlab %s --help", name,
                syntax->takes_two_inputs ? "two inputs, or one log" : "one perf.data or log, or - for standard input",
                name);
    return false;
}

bool view_parse(struct view *view, const struct view_syntax *syntax, int argc, char **argv)
{
    enum { AUTO, ALWAYS, NEVER };
    uint32_t colour = AUTO;
    struct recording_options *reading = &view->reading;
    const struct command_option shared[] = {
        FLAG_OPTION("json", &view->json, "write JSON"),
        FLAG_OPTION("raw", &reading->raw, "keep empty entries, doubled records and impossible blocks, as perf does"),
        LIST_OPTION("elf", "FILE", &view->elf_paths, MOST_ELF_FILES,
                    "a binary that was sampled, or its debug file; repeatable"),
        INPUT_OPTION("symfs", "FOLDER", &reading->symfs, "look for the recorded paths under this folder"),
        INPUT_OPTION("kallsyms", "FILE", &reading->kallsyms, "a copy of the recorded kernel's /proc/kallsyms"),
        TEXT_OPTION("bench", "NAME", &reading->bench, "of a log: only this benchmark, by name or number"),
        NUMBER_OPTION("run", "N", &reading->run, 1, LOG_MAX_RUNS,
                      "of a log: which run (default: the last that sampled)"),
        CHOICE_OPTION("color", WORDS("auto", "always", "never"), &colour, "auto, the default, honours NO_COLOR"),
        {0},
    };
    const struct command_syntax whole = {
        .usage = syntax->usage, .options = syntax->options, .shared_options = shared, .epilogue = epilogue};

    if (!command_line_parse(&view->line, &whole, argc, argv) || !check_path("--symfs", reading->symfs, true) ||
        !check_path("--kallsyms", reading->kallsyms, false) || !check_operands(view, syntax, argv[0]))
        return false;
    use_colour(colour == ALWAYS || (colour == AUTO && terminal_wants_colour()));
    reading->progress = show_progress;
    /* A closed pipe ends the command at once and quietly, even if its parent ignores the signal. */
    signal(SIGPIPE, SIG_DFL);
    return true;
}

int view_end(struct view *view, int status)
{
    for (size_t i = 0; i < view->input_count; i++) {
        recording_free(view->inputs[i].recording);
        if (view->inputs[i].descriptor >= 0)
            close(view->inputs[i].descriptor);
    }
    strings_clear(&view->elf_paths);
    command_line_clear(&view->line);
    return status;
}

size_t view_limit(const struct view *view, size_t usual)
{
    if (!command_line_has(&view->line, "top"))
        return usual;
    return view->top > 0 ? view->top : SIZE_MAX;
}

bool view_read_input(struct view *view, const char *path, struct error *error)
{
    struct view_input *input = &view->inputs[view->input_count++], *first = &view->inputs[0];
    struct error cause = {0};

    *input = (struct view_input){.path = path, .descriptor = -1, .recording = recording_new(&view->reading)};
    for (size_t i = 0; i < view->elf_paths.count; i++) {
        if (!recording_add_file(input->recording, view->elf_paths.items[i], &cause))
            return error_add(error, "%s: %s", view->elf_paths.items[i], cause.message);
    }
    /* A pipe can be opened only once. */
    input->descriptor =
        input != first && text_equal(path, first->path) ? dup(first->descriptor) : recording_open_input(path, &cause);
    return (input->descriptor >= 0 && recording_read(input->recording, path, input->descriptor, &cause)) ||
           error_add(error, "%s: %s", path, cause.message);
}

static bool check_named_file(const struct view *view, const char *path)
{
    struct error why = {0};

    for (size_t i = 0; i < view->input_count; i++) {
        why = (struct error){0};
        if (object_store_uses_file(recording_facts(view->inputs[i].recording)->store, path, &why))
            return true;
    }
    print_error("%s is not a file that was sampled: %s", path, why.message);
    return false;
}

bool view_check_inputs(const struct view *view)
{
    const struct recording_facts *first = recording_facts(view->inputs[0].recording);

    /* Of two inputs, the other may be the log. */
    if (view->input_count == 1 && !first->is_log && (view->reading.bench != NULL || view->reading.run != 0)) {
        print_error("%s: it is a perf.data, but --bench and --run are for logs", first->path);
        return false;
    }
    for (size_t i = 0; i < view->elf_paths.count; i++) {
        if (!check_named_file(view, view->elf_paths.items[i]))
            return false;
    }
    return true;
}

struct recording *view_open(struct view *view)
{
    struct error error = {0};

    if (!view_read_input(view, view->line.operands.items[0], &error)) {
        print_error("%s", error.message);
        return NULL;
    }
    return view_check_inputs(view) ? view->inputs[0].recording : NULL;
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
