#include "tools/lbrlab/commands/check/command.h"

#include <stdlib.h>
#include <unistd.h>

#include "tools/lbrlab/commands/check/options.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/html/check_page.h"
#include "tools/lbrlab/judge/gate.h"
#include "tools/lbrlab/judge/xfail.h"

struct check {
    struct check_options options;
    struct gate gate;
    struct differences differences;
    struct totals totals;
    bool found_input;
    struct check_page *page; /* NULL without --html */
};

static void count_verdict(struct totals *totals, enum verdict verdict)
{
    totals->entries++;
    totals->by_verdict[verdict]++;
    totals->worst = verdict_worse(totals->worst, verdict);
}

static void add_to_page(void *context, size_t case_index, const struct log_attempt *attempt,
                        const struct judgement *judgement)
{
    struct check *check = context;

    if (check->page != NULL)
        check_page_add_attempt(check->page, case_index, attempt, judgement);
}

static void review_report(void *context, struct run_report *report)
{
    gate_review(&((struct check *)context)->gate, report);
}

static void print_report(void *context, const struct run_report *report)
{
    struct check *check = context;

    if (check->page != NULL)
        check_page_add_run(check->page, report);
    check->found_input = true;
    check->options.format->run(&check->totals, report);
    count_verdict(&check->totals, report->verdict);
    differences_add(&check->differences, report);
    fflush(stdout); /* the next log may be slow to come */
}

static void refuse(struct check *check, const char *path, enum verdict verdict, const char *cause)
{
    char *safe_path = safe_copy(path);

    print_error("%s: %s", path, cause);
    if (check->page != NULL)
        check_page_add_refusal(check->page, safe_path, verdict, cause);
    if (check->options.format->refusal != NULL)
        check->options.format->refusal(&check->totals, safe_path, verdict, cause);
    check->found_input |= text_equal(path, "-") || access(path, F_OK) == 0;
    count_verdict(&check->totals, verdict);
    free(safe_path);
}

/* Whoever migrates the machine is waiting for this line, and the verdict comes only after the hold. */
static void pass_on_hold(const char *line)
{
    fprintf(stderr, "%s\n", line);
}

static void check_file(struct check *check, const char *path)
{
    char cause[TEXT_LINE_SIZE], lateness[2 * TEXT_LINE_SIZE];
    struct text error = text_over(cause, sizeof cause);
    struct log_input input = {
        .path = path, .timeout = text_equal(path, "-") ? check->options.timeout : 0, .hold = pass_on_hold};
    const struct report_receiver receiver = {
        .attempt = add_to_page, .review = review_report, .receive = print_report, .context = check};
    const bool judged = judge_log(&input, &receiver, &error);

    text_set(lateness, sizeof lateness, "no verdict after %u s%s%s", input.timeout, judged ? "" : ": ", cause);
    if (input.timed_out && judged)
        print_error("%s: %s", path, lateness);
    else if (input.timed_out)
        refuse(check, path, VERDICT_BROKEN, lateness);
    else if (!judged)
        refuse(check, path, VERDICT_USAGE, cause);
}

static bool read_gate(struct check *check)
{
    const struct check_options *options = &check->options;
    char cause[TEXT_LINE_SIZE];
    struct text error = text_over(cause, sizeof cause);

    if (options->baseline_path != NULL && !gate_read_baseline(&check->gate, options->baseline_path, &error))
        print_error("--baseline %s: %s", options->baseline_path, cause);
    else if (options->xfail_path != NULL && !xfail_read(&check->gate.known_failures, options->xfail_path, &error))
        print_error("--xfail %s: %s", options->xfail_path, cause);
    else
        return true;
    return false;
}

static bool begin_page(struct check *check)
{
    const struct check_options *options = &check->options;

    for (int i = 0; i < options->log_count; i++) {
        if (!page_spares(options->page_path, options->logs[i]))
            return false;
    }
    if ((options->baseline_path != NULL && !page_spares(options->page_path, options->baseline_path)) ||
        (options->xfail_path != NULL && !page_spares(options->page_path, options->xfail_path)))
        return false;
    check->page = check_page_begin(options->logs[0]);
    return true;
}

static int check_logs(struct check *check)
{
    const struct check_options *options = &check->options;

    if (!read_gate(check) || (options->page_path != NULL && !begin_page(check)))
        return EXIT_USAGE;
    if (options->format->begin != NULL)
        options->format->begin();
    for (int i = 0; i < options->log_count; i++)
        check_file(check, options->logs[i]);
    check->totals.differences = differences_finish(&check->differences);
    options->format->end(&check->totals);
    json_decref(check->totals.differences);
    /* A mistyped name does not cost the older page. */
    if (check->page != NULL && !check_page_end(check->page, check->found_input ? options->page_path : NULL))
        return verdict_exit_status(VERDICT_BROKEN);
    return verdict_exit_status(check->totals.worst);
}

int check_command(int argc, char **argv)
{
    struct check check = {.totals.worst = VERDICT_DONE};
    int status = EXIT_SUCCESS;

    if (check_options_parse(&check.options, argc, argv, &status))
        status = check_logs(&check);
    gate_clear(&check.gate);
    return status;
}
