#include "kernel/report.h"

#include "arch/native.h"
#include "lib/check/explain.h"

/* More would push the verdict's context off a screen of 25 lines. */
enum { MOST_FAILURES_SHOWN = 4 };

static void write_log_line(void *context, const char *line)
{
    const struct report *report = context;

    report->platform->write_log(line);
}

static void write_summary_line(void *context, const char *line)
{
    struct report *report = context;

    log_note(&report->log, line);
    report->platform->show_line(line);
}

struct line_sink report_summary(struct report *report)
{
    return (struct line_sink){write_summary_line, report};
}

void report_begin(struct report *report, const struct platform *platform, const char *command)
{
    const struct cpu cpu = native_cpu();
    const struct log_header header = {
        .version = LBRLAB_VERSION,
        .build_id = platform->build_id,
        .command = command,
        .options = platform->options_text,
        .run_id = cpu.ops->read_tsc(cpu.context),
    };

    *report = (struct report){.platform = platform};
    log_begin(&report->log, (struct line_sink){write_log_line, report}, &header);
    for (const char *const *note = platform->notes; *note != NULL; note++)
        log_note(&report->log, *note);
}

void report_core(struct report *report, const struct core_evidence *core, const struct core_judgement *judgement)
{
    const struct line_sink summary = report_summary(report);

    log_core(&report->log, core);
    explain_core(&summary, core, judgement);
    tally_core(&report->tally, judgement);
}

static void note_observation(void *context, const char *name, const char *value)
{
    const struct line_sink notes = log_notes(context);

    sink_line(&notes, "observed %s: %s", name, value);
}

static void report_result(struct report *report, uint32_t core_number, const struct batch_attempt *attempt,
                          enum outcome outcome)
{
    char reason[TEXT_LINE_SIZE / 2];
    char line[TEXT_LINE_SIZE];
    struct text text = text_over(reason, sizeof reason);

    explain_briefly(&text, &attempt->evidence, &attempt->judgement);
    log_result(&report->log, core_number, attempt->evidence.name, outcome, reason, tally_has_failed(&report->tally));
    report->results++;
    if (outcome == OUTCOME_PASS || outcome == OUTCOME_SKIP || report->failures_shown++ >= MOST_FAILURES_SHOWN)
        return;
    text_set(line, sizeof line, "not ok %s: %s", attempt->evidence.name, reason);
    report->platform->show_line(line);
}

void report_batch(struct report *report, uint32_t core_number, const struct lbr_caps *caps, const struct batch *batch)
{
    const struct line_sink notes = log_notes(&report->log);
    const struct observer observer = {note_observation, &report->log};

    for (uint32_t i = 0; i < batch->count; i++) {
        const struct batch_attempt *attempt = &batch->attempts[i];
        const struct evidence *evidence = &attempt->evidence;
        const struct judgement *judgement = &attempt->judgement;
        const enum outcome outcome = tally_attempt(&report->tally, evidence, judgement, attempt->last);
        char reason[TEXT_LINE_SIZE / 2];
        struct text text = text_over(reason, sizeof reason);

        log_attempt(&report->log, core_number, evidence);
        list_observations(&observer, caps, evidence, judgement);
        if (!attempt->last) {
            explain_briefly(&text, evidence, judgement);
            sink_line(&notes, "%s, attempt %u: %s; trying again", evidence->name, evidence->attempt, reason);
            continue;
        }
        if (outcome != OUTCOME_PASS && outcome != OUTCOME_SKIP)
            explain_failure(&notes, caps, evidence, judgement);
        report_result(report, core_number, attempt, outcome);
    }
}

enum verdict report_end(struct report *report, enum verdict verdict, const char *reason)
{
    log_end(&report->log, verdict, reason);
    report->platform->show_verdict(verdict, reason);
    return verdict;
}
