/* Gives a run that has been read its verdict, and so its exit status. */
#include <stdio.h>

#include "lib/sample/explain.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/judge/report.h"

static bool has_last_repeat(const struct logged_sampling *sampling)
{
    if (sampling->repeat_count == 0)
        return false;

    const struct sample_repeat *last = &sampling->repeats[sampling->repeat_count - 1].logged.repeat;
    const bool is_last_bench = last->bench + 1 == MAX_BENCHES || !sampling->has_bench[last->bench + 1];

    return last->ending == ENDING_BUFFER_FULL || (last->number == session_rounds(&sampling->session) && is_last_bench &&
                                                  last->point + 1 >= sampling->session.points);
}

static enum verdict judge_repeats(const struct run_report *report, struct text *reason)
{
    const struct logged_sampling *sampling = &report->sampling;
    const struct log_run *run = report->run;
    const enum verdict logged = run->has_end ? run->end.verdict : run->closing_verdict;
    struct sample_tally tally = {.session = &sampling->session};
    struct text found = LOCAL_TEXT(TEXT_LINE_SIZE);

    for (size_t i = 0; i < sampling->repeat_count; i++) {
        const struct sample_repeat *repeat = &sampling->repeats[i].logged.repeat;

        sample_tally_add(&tally, &sampling->benches[repeat->bench], repeat);
    }

    const enum verdict verdict = sample_tally_verdict(&tally, &found);

    /* The image may have stopped for a cause that no repeat shows. */
    if (verdict == VERDICT_DONE && !verdict_is_good(logged)) {
        text_add(reason, "%s", run->has_end ? run->end.reason : "the log has lost the reason");
        return logged;
    }
    /* Nothing ties a closing line to its run, so without the end record it proves nothing. */
    if (verdict == VERDICT_DONE && !run->has_end && !has_last_repeat(sampling)) {
        text_add(reason, "the log has lost its end and its last repeat; %lu samples are intact",
                 sampling->intact_samples);
        return VERDICT_BROKEN;
    }
    text_add(reason, "%s", found.data);
    return verdict;
}

/* Lost lines are only a warning, so long as the log still shows how the run ended. */
static enum verdict judge_sampling(const struct run_report *report, struct text *reason)
{
    const struct log_run *run = report->run;
    const struct logged_sampling *sampling = &report->sampling;
    const char *losses = sampling_losses(sampling);

    /* If not even one repeat is left, there is no telling what the lost lines held. */
    if (run->damage_count > run->loss_count || (run->damage_count > 0 && sampling->repeat_count == 0)) {
        text_add(reason, "%s; %lu samples are intact", report->damage.items[report->damage.count - 1],
                 sampling->intact_samples);
        return VERDICT_BROKEN;
    }

    const enum verdict verdict = judge_repeats(report, reason);

    if (losses != NULL || run->loss_count > 0)
        text_add(reason, "; warning: %s", losses != NULL ? losses : "the log has lost lines");
    return verdict;
}

/* Whether the image ended for a cause that leaves no evidence, so that only its own word can be passed on. */
static bool ended_without_evidence(const struct run_report *report)
{
    const char *command = report->run->start.command;
    const bool has_evidence = report->case_count > 0 || text_equal(command, "check") || text_equal(command, "info");

    switch (report->run->end.verdict) {
    case VERDICT_PASS:
        return false;
    case VERDICT_BROKEN:
        return !report->logged_broken_case || report->case_count < report->run->planned_cases;
    case VERDICT_USAGE:
        return report->case_count == 0;
    default:
        return !has_evidence;
    }
}

/* The run's verdict if its cases came out as in `tally`. */
static enum verdict judge_run(const struct run_report *report, const struct tally *tally, struct text *reason)
{
    if (report->sampling.has_session)
        return judge_sampling(report, reason);
    if (report->damage.count > 0) {
        text_add(reason, "%s", report->damage.items[0]);
        if (report->damage.count > 1)
            text_add(reason, " (and %zu more)", report->damage.count - 1);
        text_add(reason, "; intact cases: %u passed, %u failed, %u broken, %u skipped", tally->passed, tally->failed,
                 tally->broken, tally->skipped);
        return VERDICT_BROKEN;
    }
    if (ended_without_evidence(report)) {
        text_add(reason, "%s", report->run->end.reason);
        return report->run->end.verdict;
    }
    if (report->core_count == 0) {
        text_add(reason, "the log has no evidence");
        return VERDICT_BROKEN;
    }
    if (report->case_count == 0 && text_equal(report->run->start.command, "info"))
        return tally_survey_verdict(tally, reason);
    return tally_verdict(tally, reason);
}

static void add_notes(struct run_report *report)
{
    const struct log_run *run = report->run;

    if (run->repaired_lines > 0)
        strings_add_format(&report->notes, "put together from %u copies: the first lacked %u of its lines", run->copies,
                           run->repaired_lines);
    if (run->damage_count == 0 && run->end.verdict != report->verdict)
        strings_add_format(&report->notes, "the verdict differs: the log says %s, its evidence says %s",
                           verdict_name(run->end.verdict), verdict_name(report->verdict));
}

/* Known failures are taken out of the count. Whatever else is wrong with the run still counts. */
static void excuse_known_failures(struct run_report *report)
{
    struct tally tally = report->tally;
    uint32_t known = 0;

    tally.first_bad[0] = '\0';
    for (size_t i = 0; i < report->case_count; i++) {
        const struct case_report *one = &report->cases[i];

        known += one->is_known_failure;
        if (one->is_known_failure)
            *(one->outcome == OUTCOME_FAIL ? &tally.failed : &tally.broken) -= 1;
        else if (outcome_is_failure(one->outcome) && tally.first_bad[0] == '\0')
            snprintf(tally.first_bad, sizeof tally.first_bad, "%s", one->name);
    }
    if (known == 0)
        return;

    struct text reason = text_over(report->reason, sizeof report->reason);

    report->verdict = judge_run(report, &tally, &reason);
    if (report->verdict == VERDICT_SKIP) {
        /* There is an LBR, and it is no worse than was known. */
        report->verdict = VERDICT_PASS;
        reason = text_over(report->reason, sizeof report->reason);
        text_add(&reason, "0 passed, 0 failed, %u skipped", tally.skipped);
    }
    text_add(&reason, "; not counted: %u known to fail", known);
}

static void count_regressions(struct run_report *report)
{
    const struct finding *first = NULL;
    size_t count = 0;

    for (size_t i = report->finding_count; i-- > 0;) {
        count += report->findings[i].is_regression;
        first = report->findings[i].is_regression ? &report->findings[i] : first;
    }
    if (first == NULL)
        return;
    report->verdict = VERDICT_FAIL;
    snprintf(report->reason, sizeof report->reason, "%zu regression%s from the baseline; first: %s %s", count,
             plural(count), first->kind, first->subject);
}

void decide_verdict(struct run_report *report)
{
    struct text reason = text_over(report->reason, sizeof report->reason);

    report->verdict = judge_run(report, &report->tally, &reason);
    add_notes(report);
    /* The gate must not hide that the log is damaged, or that an option was refused. */
    if ((report->verdict == VERDICT_BROKEN && report->damage.count > 0) || report->verdict == VERDICT_USAGE)
        return;
    excuse_known_failures(report);
    count_regressions(report);
}
