#include <stdlib.h>
#include <unistd.h>

#include "tools/lbrlab/commands/commands.h"
#include "tools/lbrlab/commands/report/summary.h"
#include "tools/lbrlab/commands/shared/check_logs.h"
#include "tools/lbrlab/commands/shared/view.h"
#include "tools/lbrlab/commands/shared/view_notes.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/html/page.h"

enum { SORT_SYMBOL, SORT_ADDRESS };

struct request {
    struct view view;
    uint32_t sort;
};

/* As `lbrlab check --html` does. */
static int write_check_page(const struct view *view)
{
    const struct view_input *input = &view->inputs[0];
    const struct strings *given = &view->line.given;

    for (size_t i = 0; i < given->count; i++) {
        if (!text_equal(given->items[i], "html") && !text_equal(given->items[i], "color")) {
            print_error("%s has no samples, so --%s does not apply to its page", input->path, given->items[i]);
            return EXIT_USAGE;
        }
    }
    lseek(input->descriptor, 0, SEEK_SET);
    return check_open_log(&(struct check_plan){.format = &brief_format, .page_path = view->html}, input->path,
                          input->descriptor);
}

static int print_report(const struct request *request, struct recording *recording)
{
    const struct view *view = &request->view;
    struct branch_summary summary;
    int status = EXIT_SUCCESS;

    summary_make(&summary, recording, request->sort == SORT_ADDRESS, view->symbol);
    if (view->symbol != NULL && summary.row_count == 0) {
        print_error("no recorded branch starts or ends in a function called '%s'", view->symbol);
        status = EXIT_USAGE;
    } else if (view->json) {
        summary_print_json(&summary, view);
    } else {
        summary_print_text(&summary, view);
    }
    summary_clear(&summary);
    return status;
}

static int report(struct request *request)
{
    struct view *view = &request->view;
    struct error error = {0};
    const bool was_read = view_read_input(view, view->line.operands.items[0], &error);
    struct recording *recording = view->inputs[0].recording;

    if (!was_read && view->html != NULL && recording_facts(recording)->is_other_log)
        return write_check_page(view);
    if (!was_read)
        print_error("%s", error.message);
    if (!was_read || !view_check_inputs(view))
        return EXIT_USAGE;

    const int status =
        view->html != NULL ? view_save_page(view, &(struct listing_style){0}) : print_report(request, recording);

    print_notes(recording);
    return status;
}

int report_command(int argc, char **argv)
{
    struct request request = {.sort = SORT_SYMBOL};
    struct view *view = &request.view;
    const struct command_option options[] = {
        CHOICE_OPTION("sort", WORDS("symbol", "addr"), &request.sort,
                      "group the branches by function (the default), or list each"),
        TEXT_OPTION("symbol", "NAME", &view->symbol, "only the branches from or to this function, and its blocks"),
        NUMBER_OPTION("top", "N", &view->top, 0, INT32_MAX,
                      "how many rows; 0 for all (default: 25 branches and 10 blocks, or in JSON, all)"),
        OUTPUT_OPTION("html", &view->html, &page_kind, "write a page instead; INPUT may also be the log of a check",
                      .excludes = WORDS("json")),
        {0},
    };
    const struct view_syntax syntax = {
        .usage = "Usage: lbrlab report [OPTION...] INPUT\n"
                 "Shows the branches that were taken most, totals by kind, and the blocks that\n"
                 "cost most cycles.\n",
        .options = options,
    };

    return view_end(view, view_parse(view, &syntax, argc, argv) ? report(&request) : view->line.status);
}
