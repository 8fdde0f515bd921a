#include "tools/lbrlab/commands/report/command.h"

#include <stdlib.h>

#include "tools/lbrlab/commands/check/command.h"
#include "tools/lbrlab/commands/report/summary.h"
#include "tools/lbrlab/common/input.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/html/profile_page.h"

static const char usage[] = "Usage: lbrlab report [OPTION...] INPUT\n"
                            "Shows the branches that were taken most, totals by kind, and the blocks that\n"
                            "cost most cycles.\n\n"
                            "  --sort KEY       symbol (the default) or addr\n"
                            "  --symbol NAME    only the branches from or to this function, and its blocks\n"
                            "  --top N          how many rows; 0 for all (default: 25 branches and 10\n"
                            "                   blocks, or in JSON, all)\n"
                            "  --html FILE      write a page instead; INPUT may also be the log of a check\n";

static int write_check_page(const struct view_options *options)
{
    struct strings words = {0};

    strings_add(&words, "check");
    strings_add(&words, "--html");
    strings_add(&words, options->html);
    strings_add(&words, "--");
    strings_add(&words, options->inputs[0]);

    char *argv[] = {words.items[0], words.items[1], words.items[2], words.items[3], words.items[4], NULL};
    const int status = check_command((int)words.count, argv);

    strings_clear(&words);
    return status;
}

static int print_report(struct recording *recording, const struct view_options *options, bool by_address)
{
    struct branch_summary summary;
    int status = EXIT_SUCCESS;

    summary_make(&summary, recording, by_address, options->symbol);
    if (options->symbol != NULL && summary.row_count == 0) {
        print_error("no recorded branch starts or ends in a function called '%s'", options->symbol);
        status = EXIT_USAGE;
    } else if (options->json) {
        summary_print_json(&summary, options, recording_json(recording));
    } else {
        summary_print_text(&summary, options);
    }
    summary_clear(&summary);
    return status;
}

int report_command(int argc, char **argv)
{
    const char *sort = "symbol";
    const struct view_syntax syntax = {usage, VIEW_SYMBOL | VIEW_HTML | VIEW_TOP, {{"sort", NULL, &sort}}};
    struct view_options options;
    int status;

    if (!view_parse(&options, &syntax, argc, argv, &status))
        return status;
    if (!text_equal(sort, "symbol") && !text_equal(sort, "addr")) {
        print_error("--sort takes symbol or addr, not '%s'", sort);
        return EXIT_USAGE;
    }
    if (options.html != NULL && options.json) {
        print_error("--html and --json exclude each other");
        return EXIT_USAGE;
    }
    if (options.html != NULL && input_is_check_log(options.inputs[0]))
        return write_check_page(&options);

    struct recording *recording = recording_open(options.inputs[0], &options);

    if (recording == NULL)
        return EXIT_USAGE;
    if (options.html != NULL)
        status = html_write_profile(recording, &options);
    else
        status = print_report(recording, &options, text_equal(sort, "addr"));
    recording_print_notes(recording);
    recording_close(recording);
    return status;
}
