#include "tools/lbrlab/judge/report.h"

#include <stdlib.h>
#include <string.h>

#include "lib/check/explain.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/judge/verdict.h"

struct judging {
    const struct report_receiver *receiver;
    const char *path;
    struct run_report report;
    struct case_report current;
    struct judgement judgement;
};

void case_title(char title[CASE_TITLE_SIZE], const struct run_report *report, const struct case_report *result)
{
    if (report->core_count > 1 || (report->core_count == 1 && report->cores->evidence.number != result->core_number))
        text_set(title, CASE_TITLE_SIZE, "core%u/%s", result->core_number, result->name);
    else
        text_set(title, CASE_TITLE_SIZE, "%s", result->name);
}

const char *outcome_word(enum outcome outcome)
{
    static const char *const words[] = {[OUTCOME_PASS] = "pass",
                                        [OUTCOME_SKIP] = "skip",
                                        [OUTCOME_FAIL] = "fail",
                                        [OUTCOME_BROKEN] = "broken",
                                        [OUTCOME_DISTURBED] = "broken"};

    return words[outcome];
}

static void begin_run(void *context, const struct log_run *run)
{
    struct judging *judging = context;

    judging->report = (struct run_report){.path = judging->path, .run = run};
}

static void take_core(void *context, const struct core_evidence *core, const struct core_judgement *judgement)
{
    struct run_report *report = &((struct judging *)context)->report;

    report->cores = grow_for_one_more(report->cores, report->core_count, sizeof *report->cores);
    report->cores[report->core_count++] = (struct core_report){*core, *judgement};
    tally_core(&report->tally, judgement);
}

static void finish_case(struct judging *judging, uint32_t core_number, const char *name, enum outcome outcome,
                        const char *reason)
{
    struct run_report *report = &judging->report;
    struct case_report *current = &judging->current;

    current->core_number = core_number;
    text_set(current->name, sizeof current->name, "%s", name);
    current->outcome = outcome;
    current->reason = must_have(strdup(reason));
    report->cases = grow_for_one_more(report->cases, report->case_count, sizeof *report->cases);
    report->cases[report->case_count++] = *current;
    *current = (struct case_report){0};
}

static void observe(void *observations, const char *name, const char *value)
{
    strings_add(observations, name);
    strings_add(observations, value);
}

static void take_attempt(void *context, const struct log_attempt *attempt)
{
    struct judging *judging = context;
    struct judgement *judgement = &judging->judgement;
    const struct evidence *evidence = attempt->evidence;
    const struct line_sink explanation = strings_sink(&judging->current.explanation);
    const struct line_sink notes = strings_sink(&judging->report.notes);
    char buffer[TEXT_LINE_SIZE];
    struct text reason = text_over(buffer, sizeof buffer);

    judge_attempt(judgement, attempt->core, attempt->caps, evidence);
    if (judging->receiver->attempt != NULL)
        judging->receiver->attempt(judging->receiver->context, judging->report.case_count, attempt, judgement);
    judging->current.attempts++;
    /* One attempt is explained: the latest that went wrong, but not a disturbed one in place of a clear failure. */
    if (judgement->outcome == OUTCOME_FAIL || judgement->outcome == OUTCOME_BROKEN ||
        (judgement->outcome == OUTCOME_DISTURBED && !judging->report.tally.attempt_failed)) {
        strings_clear(&judging->current.explanation);
        explain_failure(&explanation, attempt->caps, evidence, judgement);
    }

    const enum outcome outcome = tally_attempt(&judging->report.tally, evidence, judgement, attempt->last);

    if (!attempt->last)
        return;
    if (outcome != OUTCOME_SKIP)
        list_observations(&(struct observer){observe, &judging->current.observations}, attempt->caps, evidence,
                          judgement);
    if (attempt->result != NULL) {
        judging->report.logged_broken_case |= attempt->result->outcome == OUTCOME_BROKEN;
        if (attempt->result->outcome != outcome)
            sink_line(&notes, "%s differs: the log says %s, its evidence says %s", evidence->name,
                      outcome_word(attempt->result->outcome), outcome_word(outcome));
    }
    explain_briefly(&reason, evidence, judgement);
    finish_case(judging, attempt->core->number, evidence->name, outcome, buffer);
}

static void take_lost_case(void *context, uint32_t core_number, const struct log_result *result)
{
    char reason[TEXT_LINE_SIZE];

    text_set(reason, sizeof reason, "its evidence, or its core's, is lost; the log says %s",
             outcome_word(result->outcome));
    finish_case(context, core_number, result->name, OUTCOME_BROKEN, reason);
}

static bool take_other_record(void *context, const char *text, struct text *error)
{
    return sampling_take(&((struct judging *)context)->report.sampling, text, error);
}

static void take_damage(void *context, const char *message)
{
    strings_add(&((struct judging *)context)->report.damage, message);
}

static void clear_report(struct run_report *report)
{
    for (size_t i = 0; i < report->case_count; i++) {
        free(report->cases[i].reason);
        strings_clear(&report->cases[i].explanation);
        strings_clear(&report->cases[i].observations);
    }
    free(report->cases);
    free(report->cores);
    free(report->findings);
    sampling_clear(&report->sampling);
    strings_clear(&report->damage);
    strings_clear(&report->notes);
}

static void end_run(void *context, const struct log_run *run)
{
    struct judging *judging = context;
    struct run_report *report = &judging->report;
    const struct report_receiver *receiver = judging->receiver;

    (void)run;
    sampling_finish(&report->sampling);
    if (receiver->review != NULL)
        receiver->review(receiver->context, report);
    decide_verdict(report);
    receiver->receive(receiver->context, report);
    clear_report(report);
}

bool judge_log(struct log_input *input, const struct report_receiver *receiver, struct text *error)
{
    char *safe_path = safe_copy(input->path);
    struct judging judging = {.receiver = receiver, .path = safe_path};
    const struct log_visitor visitor = {
        .begin_run = begin_run,
        .core = take_core,
        .attempt = take_attempt,
        .lost_case = take_lost_case,
        .other_record = take_other_record,
        .damage = take_damage,
        .end_run = end_run,
        .context = &judging,
    };
    const bool succeeded = log_read(input, &visitor, error);

    free(safe_path);
    return succeeded;
}
