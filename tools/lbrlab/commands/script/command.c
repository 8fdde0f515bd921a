#include <stdlib.h>
#include <unistd.h>

#include "tools/lbrlab/commands/commands.h"
#include "tools/lbrlab/commands/script/writer.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/terminal/print_json.h"

struct script {
    struct stack_receiver writer;
    bool raw;
};

static void write_stack(void *context, const struct perf_stack *stack)
{
    const struct script *script = context;

    for (uint32_t copies = script->raw ? stack->copies : 1; copies > 0; copies--)
        script->writer.stack(script->writer.context, stack);
}

static int print_stacks(struct view *view)
{
    struct recording *recording = view_open(view);
    struct script_writer *writer = allocate(1, sizeof *writer);
    struct script script = {
        .writer = {.stack = view->json ? write_stack_as_json : write_stack_as_text, .context = writer},
        .raw = view->reading.raw,
    };
    const struct stack_receiver receiver = {.stack = write_stack, .context = &script};
    /* Progress would be mixed into text that goes to the terminal, or to a pager on it. */
    const bool goes_to_file = !isatty(STDOUT_FILENO) && lseek(STDOUT_FILENO, 0, SEEK_CUR) >= 0;

    if (view->json)
        fputs("{\n  \"samples\": [", stdout);
    recording_visit_stacks(recording, &receiver, goes_to_file);
    script_writer_flush(writer);
    free(writer);
    if (view->json) {
        print_json_piece("\n  ],\n  \"input\": ", input_json(recording, NOTES_WITHOUT_FILES), JSON_ON_ONE_LINE);
        fputs("\n}\n", stdout);
    }
    print_notes_as(recording_facts(recording)->path, recording, NOTES_WITHOUT_FILES);
    return EXIT_SUCCESS;
}

int script_command(int argc, char **argv)
{
    static const struct command_syntax syntax = {
        .usage = "Usage: lbrlab script [OPTION...] INPUT\n"
                 "Prints each sample as perf script -F ip,brstack does: its ip, then its\n"
                 "records, newest first, as FROM/TO/prediction/transaction/abort/cycles/type.\n",
    };
    struct view view = {.reading.selection.event_default = EVENTS_ALL};

    view_parse(&view, syntax, argc, argv);
    return view_end(&view, print_stacks(&view));
}
