#include "tools/lbrlab/html/check_page.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/html/stacks.h"
#include "tools/lbrlab/judge/sampling.h"

enum {
    /* Past this many, only what went wrong shows its stack, so that a browser can still open the page. */
    MOST_PASSING_STACKS = 1000,
    SCORED_CLASSIFIERS = CLASSIFIER_HARDWARE + 1,
};

struct attempt_markup {
    size_t case_index;
    char *markup;
};

struct check_page {
    struct markup markup;
    uint32_t passing_stacks;
    /* What the report of the run being read will not have. */
    struct attempt_markup *attempts;
    size_t attempt_count;
    struct score scores[SCORED_CLASSIFIERS];
};

struct check_page *check_page_begin(const char *subject)
{
    struct check_page *page = must_have(calloc(1, sizeof *page));

    page_begin(&page->markup, "check", subject);
    return page;
}

void check_page_add_attempt(struct check_page *page, size_t case_index, const struct log_attempt *attempt,
                            const struct judgement *judgement)
{
    struct markup stack;

    markup_open(&stack);
    if (judgement->outcome == OUTCOME_PASS && ++page->passing_stacks > MOST_PASSING_STACKS)
        html(&stack, "<p class=\"hint\">Only the first %d passing cases of a page show their stacks.</p>\n",
             MOST_PASSING_STACKS);
    else
        write_stack(&stack, attempt, judgement);
    markup_close(&stack);
    page->attempts = grow_for_one_more(page->attempts, page->attempt_count, sizeof *page->attempts);
    page->attempts[page->attempt_count++] = (struct attempt_markup){.case_index = case_index, .markup = stack.bytes};
    if (attempt->last)
        score_attempt(page->scores, attempt->caps, judgement);
}

static void write_notices(struct markup *page, const struct run_report *report)
{
    if (report->core_count > 0 && identity_origin(&report->cores->evidence.identity) == ORIGIN_VIRTUAL_LBR)
        html(page, "<p class=\"notice\">These records come from the virtual LBR, not from silicon. "
                   "Mispredict flags and cycle counts are synthetic.</p>\n");
    for (size_t i = 0; i < report->damage.count; i++)
        html(page, "<p class=\"notice\">Damage: %s</p>\n", report->damage.items[i]);
    for (size_t i = 0; i < report->notes.count; i++)
        html(page, "<p class=\"notice\">Note: %s</p>\n", report->notes.items[i]);
}

static void write_gate(struct markup *page, const struct run_report *report, bool regressions)
{
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];

        if (finding->is_regression == regressions)
            html(page, "<p><span class=\"badge %s\">%s</span> %s <code>%s</code>: %s</p>\n",
                 regressions ? "fail" : "skip", regressions ? "regression" : "gate", finding->kind, finding->subject,
                 finding->detail);
    }
}

static void write_heading(struct markup *page, const struct run_report *report)
{
    const struct log_run *run = report->run;
    const char *verdict = verdict_name(report->verdict);

    html(page, "<h1><span class=\"badge %s\">%s</span> %s", verdict, verdict, report->path);
    if (run->number > 1)
        html(page, ", run %u", run->number);
    html(page, "</h1>\n<p>%s</p>\n", report->reason);
    write_gate(page, report, true);
    write_gate(page, report, false);
    if (run->has_start)
        html(page, "<p class=\"hint\">lbrlab.efi %s, build %s: <code>%s %s</code></p>\n", run->start.version,
             run->start.build_id, run->start.command, run->start.options);
    write_notices(page, report);
}

static void write_summary(struct markup *page, const struct run_report *report)
{
    static const char *const captions[] = {
        [OUTCOME_PASS] = "passed", [OUTCOME_SKIP] = "skipped", [OUTCOME_FAIL] = "failed", [OUTCOME_BROKEN] = "broken"};
    const struct line_sink lines = html_lines(page);
    size_t counts[COUNT_OF(captions)] = {0};

    for (size_t i = 0; i < report->case_count; i++)
        counts[report->cases[i].outcome]++;
    html(page, "<div class=\"tiles\">");
    for (size_t i = 0; i < COUNT_OF(captions) && report->case_count > 0; i++)
        html(page, "<div class=\"card\"><b>%zu</b>%s</div>", counts[i], captions[i]);
    html(page, "</div>\n");
    if (report->core_count == 0)
        return;
    html(page, "<pre class=\"card\">");
    for (size_t i = 0; i < report->core_count; i++)
        explain_core(&lines, &report->cores[i].evidence, &report->cores[i].judgement);
    if (report->sampling.has_session)
        explain_sampling(&lines, report);
    explain_tally(&lines, &report->tally);
    html(page, "</pre>\n");
}

/* The explanation's own table of records gives way to the stack. */
static void write_findings(struct markup *page, const struct case_report *result)
{
    bool in_table = false;

    if (result->explanation.count + result->observations.count == 0)
        return;
    html(page, "<pre>");
    for (size_t i = 0; i < result->explanation.count; i++) {
        const char *line = result->explanation.items[i];

        in_table = text_starts_with(line, "  recording ") || (in_table && !text_starts_with(line, "  replay "));
        if (!in_table)
            html(page, "%s\n", line);
    }
    for (size_t i = 0; i < result->observations.count; i += 2)
        html(page, "observed %s: %s\n", result->observations.items[i], result->observations.items[i + 1]);
    html(page, "</pre>\n");
}

static bool went_wrong(const struct case_report *result)
{
    return result->outcome == OUTCOME_FAIL || result->outcome == OUTCOME_BROKEN || result->attempts > 1;
}

static void write_cases(struct check_page *check, const struct run_report *report, bool wrong)
{
    struct markup *page = &check->markup;
    size_t shown = 0, next_attempt = 0;

    for (size_t i = 0; i < report->case_count; i++) {
        const struct case_report *result = &report->cases[i];
        const char *outcome = outcome_word(result->outcome);
        char title[CASE_TITLE_SIZE];

        if (went_wrong(result) != wrong)
            continue;
        if (shown++ == 0)
            html(page, "<h2>%s</h2>\n<div class=\"card\">\n", wrong ? "What went wrong" : "Cases");
        case_title(title, report, result);
        html(page, "<details class=\"case\"%s><summary><span class=\"badge %s\">%s</span> <code>%s</code> ",
             wrong && shown == 1 ? " open" : "", outcome, outcome, title);
        html(page, "<span class=\"faint\">%s%s</span></summary><div>\n", result->reason,
             result->outcome == OUTCOME_PASS && result->attempts > 1 ? "retried" : "");
        write_findings(page, result);
        for (; next_attempt < check->attempt_count && check->attempts[next_attempt].case_index <= i; next_attempt++) {
            if (check->attempts[next_attempt].case_index == i)
                fputs(check->attempts[next_attempt].markup, page->stream);
        }
        html(page, "</div></details>\n");
    }
    if (shown > 0)
        html(page, "</div>\n");
}

static void write_matrices(struct markup *page, const struct score *scores)
{
    static const char *const names[SCORED_CLASSIFIERS] = {
        [CLASSIFIER_EXACT] = "exact", [CLASSIFIER_PERF] = "perf", [CLASSIFIER_HARDWARE] = "hardware"};

    if (scores[CLASSIFIER_EXACT].records == 0)
        return;
    html(page, "<h2>Confusion matrices</h2>\n<p class=\"hint\">A row is the ground truth, a column the answer.</p>\n"
               "<div class=\"matrices\">\n");
    for (size_t i = 0; i < SCORED_CLASSIFIERS; i++)
        write_matrix(page, &scores[i], names[i]);
    html(page, "</div>\n");
}

void check_page_add_run(struct check_page *page, const struct run_report *report)
{
    html(&page->markup, "<article>\n");
    write_heading(&page->markup, report);
    write_summary(&page->markup, report);
    write_cases(page, report, true);
    write_matrices(&page->markup, page->scores);
    write_cases(page, report, false);
    html(&page->markup, "</article>\n");
    for (size_t i = 0; i < page->attempt_count; i++)
        free(page->attempts[i].markup);
    free(page->attempts);
    page->attempts = NULL;
    page->attempt_count = 0;
    memset(page->scores, 0, sizeof page->scores);
}

void check_page_add_refusal(struct check_page *page, const char *path, enum verdict verdict, const char *cause)
{
    html(&page->markup, "<article><h1><span class=\"badge %s\">%s</span> %s</h1><p>%s</p></article>\n",
         verdict_name(verdict), verdict_name(verdict), path, cause);
}

bool check_page_end(struct check_page *page, const char *path)
{
    bool saved = true;

    if (path != NULL) {
        saved = page_save(&page->markup, path);
    } else {
        markup_close(&page->markup);
        free(page->markup.bytes);
    }
    free(page);
    return saved;
}
