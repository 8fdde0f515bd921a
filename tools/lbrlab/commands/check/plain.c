/*
 * Lines of "KEY VALUE", for a shell's `read`. A key that does not apply is left out, and `verdict` ends each run. What
 * a log holds is printable ASCII, so no value has a line end.
 */
#include "tools/lbrlab/commands/check/formats.h"
#include "tools/lbrlab/judge/results.h"
#include "tools/lbrlab/score/score.h"

static void print_comment(const char *text)
{
    printf("comment %s\n", text);
}

/* Of the first core that has one. */
static void print_lbr(const struct run_report *report)
{
    for (size_t i = 0; i < report->core_count; i++) {
        const struct log_core *core = &report->cores[i];
        const char *format = record_format_name(core);

        if (core->judgement.verdict != VERDICT_PASS)
            continue;
        printf("depth %u\n", core->judgement.caps.depth);
        if (format[0] != '\0')
            printf("format %s\n", format);
        return;
    }
}

static void print_cases(const struct run_report *report)
{
    const struct tally *tally = &report->tally;

    if (report->run->planned_cases > 0)
        printf("planned %u\n", report->run->planned_cases);
    printf("cases %zu\n", report->case_count);
    if (report->case_count > 0) {
        printf("passed %zu\n", count_cases(report, OUTCOME_PASS));
        printf("skipped %zu\n", count_cases(report, OUTCOME_SKIP));
    }
    if (tally->records > 0) {
        printf("records %u\n", tally->records);
        printf("exact %s\n", format_share(tally->exact_right, tally->records));
        printf("perf %s\n", format_share(tally->perf_right, tally->records));
    }
}

static void print_sampling(const struct logged_sampling *sampling)
{
    if (sampling->session.points > 1)
        printf("points %u\n", sampling->session.points);
    printf("samples %lu\n", sampling->intact_samples);
    printf("call_stack %s\n", sampling->session.filter & FILTER_CALL_STACK ? "yes" : "no");
    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (sampling->has_bench[i] && sampling->benches[i].built_in)
            printf("built_in %s\n", sampling->benches[i].name);
    }
}

static void print_run(const struct totals *totals, const struct run_report *report)
{
    (void)totals;
    if (report->run->has_start)
        printf("command %s\n", report->run->start.command);
    print_lbr(report);
    if (report->sampling.has_session)
        print_sampling(&report->sampling);
    else
        print_cases(report);
    printf("reason %s\n", report->reason);
    printf("verdict %s\n", verdict_name(report->verdict));
}

const struct check_format plain_format = {.comment = print_comment, .run = print_run};
