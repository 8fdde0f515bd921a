#include <stdlib.h>
#include <unistd.h>

#include "tools/lbrlab/commands/commands.h"
#include "tools/lbrlab/commands/report/lab.h"
#include "tools/lbrlab/commands/report/summary.h"
#include "tools/lbrlab/commands/shared/check_logs.h"
#include "tools/lbrlab/terminal/messages.h"
#include "tools/lbrlab/html/lab_page.h"
#include "tools/lbrlab/terminal/print_json.h"

enum { PAGE_PATHS = 128 };

/* As `lbrlab check --html` does. */
static int write_check_page(const struct view *view)
{
    const struct check_plan plan = {.format = &brief_format, .page_path = view->html};

    for (size_t i = 0; i < given_options.count; i++) {
        const char *name = given_options.items[i];

        if (!text_equal(name, "html") && !text_equal(name, "color"))
            die(EXIT_USAGE, "%s has no samples, so --%s does not apply to its page", view->paths.items[0], name);
    }
    lseek(view->inputs[0].descriptor, 0, SEEK_SET);
    return check_logs(&plan, &view->paths, view->inputs[0].descriptor);
}

static bool has_branch_of(struct recording *recording, const char *symbol)
{
    struct ranking ranking = rank_branches(recording_flow(recording), (struct rank_request){.symbol = symbol});

    ranking_clear(&ranking);
    return ranking.total > 0;
}

static int report_branches(const struct view *view, enum report_sort sort)
{
    struct branch_summary summary;

    if (view->symbol != NULL && !has_branch_of(view->inputs[0].recording, view->symbol)) {
        print_error("no recorded branch starts or ends in a function called '%s'", view->symbol);
        return EXIT_USAGE;
    }
    if (view->html != NULL)
        return view_save_page(view, &(struct listing_style){0});
    summary_make(&summary, view, sort);
    if (view->json)
        summary_print_json(&summary, view);
    else
        summary_print_text(&summary);
    summary_clear(&summary);
    return EXIT_SUCCESS;
}

static int save_lab_page(const struct view *view, const struct lab_results *results)
{
    struct strings notes = list_notes(view->inputs[0].recording, NOTES_POINT_BY_POINT);
    struct error error = {0};
    const bool saved = lab_page_save(results, &notes, view_limit(view, PAGE_PATHS), view->html, &error);

    if (!saved)
        print_error("%s", error.message);
    strings_clear(&notes);
    return saved ? EXIT_SUCCESS : EXIT_BROKEN;
}

static int report_points(const struct view *view, bool as_csv)
{
    struct recording *recording = view->inputs[0].recording;
    struct lab_results results = lab_results_of(recording);
    int status = EXIT_SUCCESS;

    if (as_csv)
        lab_print_csv(&results);
    else if (view->html != NULL)
        status = save_lab_page(view, &results);
    else
        lab_print_text(&results, view);
    lab_results_clear(&results);
    print_notes_as(recording_facts(recording)->path, recording,
                   NOTES_POINT_BY_POINT | (as_csv || view->html != NULL ? 0 : NOTES_WITHOUT_SYNTHETIC));
    return status;
}

/* A trace, a count or a sweep is shown point by point, unless an option asks for its branches to be added up. */
static bool goes_by_points(const struct view *view, const struct recording_facts *facts)
{
    const struct sample_session *session = &facts->log->sampling.session;

    if (!facts->is_log || view->json)
        return false;
    if (session->method == METHOD_COUNT)
        return true;
    return !option_is_given("sort") && view->symbol == NULL &&
           (session->method == METHOD_TRACE || facts->repeat_count == 0 ||
            (session->points > 1 && !facts->point.is_made));
}

static int report(struct view *view, enum report_sort sort, bool as_csv)
{
    struct error error = {0};
    const bool was_read = view_read_input(view, view->paths.items[0], &error);
    struct recording *recording = view->inputs[0].recording;

    if (!was_read && view->html != NULL && sampled_run_is_of_another_command(recording_facts(recording)->log))
        return write_check_page(view);
    if (!was_read)
        die(EXIT_USAGE, "%s", error.message);
    view_check_inputs(view);
    if (as_csv && !recording_facts(recording)->is_log)
        die(EXIT_USAGE, "%s: it is a perf.data, but --csv is for the figures of a log; try --json",
            view->paths.items[0]);
    if (as_csv || goes_by_points(view, recording_facts(recording)))
        return report_points(view, as_csv);
    view->order = order_of_sort(sort);

    const int status = report_branches(view, sort);

    print_notes_as(recording_facts(recording)->path, recording,
                   view->json || view->html != NULL ? NOTES_WITH_FILES : NOTES_WITHOUT_SYNTHETIC);
    return status;
}

int report_command(int argc, char **argv)
{
    struct view *view = &(struct view){.reading.takes_figures = true};
    bool as_csv = false;
    uint32_t sort = SORT_SYMBOL;
    const struct command_option options[] = {
        CHOICE_OPTION("sort", report_sort_names, &sort,
                      "group the branches by function (the default); or list each by how often it was taken or "
                      "mispredicted, by the cycles that its mispredicts lost, or by those before it"),
        TEXT_OPTION("symbol", "NAME", &view->symbol, "only the branches from or to this function, and its blocks"),
        NUMBER_OPTION("top", "N", &view->top, 0, INT32_MAX,
                      "how many rows; 0 for all (default: 25 branches and fewer of the rest, or in JSON, all)"),
        OUTPUT_OPTION("html", &view->html, &page_kind, "write a page instead; INPUT may also be the log of a check",
                      .excludes = WORDS("json")),
        FLAG_OPTION("csv", &as_csv, "of a log: write each point's least, median and greatest figures as CSV",
                    .excludes = WORDS("json", "html", "sort", "symbol")),
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "Usage: lbrlab report [OPTION...] INPUT\n"
                 "Shows the branches that were taken most, the mispredicts that cost most, where\n"
                 "indirect branches go, totals by kind, process, object and function, and the\n"
                 "blocks that cost most cycles. Of a trace, a count or a sweep, it shows the paths\n"
                 "and the figures of each point.\n",
        .options = options,
    };

    view_parse(view, syntax, argc, argv);
    return view_end(view, report(view, (enum report_sort)sort, as_csv));
}
