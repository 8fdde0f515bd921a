#include "kernel/kernel.h"

#include "arch/trap.h"
#include "kernel/report.h"
#include "kernel/sampler/sampler.h"
#include "kernel/survey.h"
#include "lib/check/explain.h"

static struct report report;
static struct core_evidence cores[MAX_CORES];

static void explain_last_crash(void)
{
    const struct line_sink summary = report_summary(&report);

    if (trap_last_crash()->happened)
        explain_crash(&summary, trap_last_crash());
}

static enum verdict list_cases(const struct options *options, struct text *reason)
{
    const struct line_sink summary = report_summary(&report);
    struct catalog_entry entry;

    for (uint32_t position = 0; catalog_next(&entry, &position, options);)
        sink_line(&summary, "%s", entry.name);
    text_add(reason, "%u cases", catalog_count(options));
    return VERDICT_DONE;
}

static void survey_cores(const struct platform *platform, const struct options *options, uint32_t core_count)
{
    for (uint32_t i = 0; i < core_count; i++) {
        struct core_judgement judgement;

        survey_core(&cores[i], platform, options);
        judge_image_core(&judgement, &cores[i]);
        report_core(&report, &cores[i], &judgement);
        if (cores[i].probe == PROBE_CRASHED)
            explain_last_crash();
    }
}

static bool hold(const struct platform *platform, struct case_queue *queue, uint32_t seconds)
{
    const struct line_sink summary = report_summary(&report);

    sink_line(&summary, "hold: the stack is full; migrate or save the machine within %u s", seconds);
    platform->wait_seconds(seconds);
    return batch_capture_again(platform, queue);
}

static bool check_core(const struct platform *platform, const struct options *options, const struct core_evidence *core,
                       uint32_t planned)
{
    struct core_judgement judgement;
    struct catalog_entry next;

    judge_image_core(&judgement, core);
    if (judgement.verdict != VERDICT_PASS)
        return true;

    struct case_queue queue = {
        .options = *options,
        .core = *core,
        .caps = judgement.caps,
        .on_boot_core = core->number == platform->boot_core,
    };

    for (uint32_t ahead = 0; catalog_next(&next, &ahead, options); ahead = queue.position) {
        platform->show_progress(report.results, planned, next.name);

        const struct batch *batch = batch_run(platform, &queue);

        if (batch == NULL || (batch->wants_hold && !hold(platform, &queue, options->hold_seconds)))
            return false;
        report_batch(&report, core->number, &judgement.caps, batch);
    }
    return true;
}

static enum verdict check_cores(const struct platform *platform, const struct options *options, uint32_t core_count,
                                struct text *reason)
{
    const struct line_sink summary = report_summary(&report);
    const uint32_t planned = report.tally.usable_cores * catalog_count(options);

    if (planned != 0)
        log_plan(&report.log, planned);
    for (uint32_t i = 0; i < core_count; i++) {
        if (!check_core(platform, options, &cores[i], planned)) {
            explain_last_crash();
            text_add(reason, "core %u would not start, or faulted between cases", cores[i].number);
            return VERDICT_BROKEN;
        }
    }
    explain_tally(&summary, &report.tally);
    return tally_verdict(&report.tally, reason);
}

/* The user's mistakes come first, so that they show on a machine without an LBR too. */
static enum verdict sample_one_core(const struct platform *platform, const struct options *options, struct text *reason)
{
    if (options->cores == CORES_ALL) {
        text_add(reason, "sample runs on one core: give core=N, or leave it out for the boot core");
        return VERDICT_USAGE;
    }
    cores[0].number = platform->boot_core;
    if (!sampler_prepare(platform, options, reason) ||
        (options->cores == CORES_ONE && survey_choose(cores, platform, options, reason) == 0))
        return VERDICT_USAGE;
    survey_cores(platform, options, 1);
    if (report.tally.usable_cores == 0)
        return tally_verdict(&report.tally, reason);
    return sampler_run(&report, &cores[0], options, reason);
}

static enum verdict run_command(const struct platform *platform, const struct options *options, struct text *reason)
{
    if (options->command == COMMAND_SAMPLE)
        return sample_one_core(platform, options, reason);
    if (!catalog_check_prefixes(options, reason))
        return VERDICT_USAGE;
    if (options->command == COMMAND_LIST)
        return list_cases(options, reason);

    const uint32_t core_count = survey_choose(cores, platform, options, reason);

    if (core_count == 0)
        return VERDICT_USAGE;
    survey_cores(platform, options, core_count);
    if (options->command == COMMAND_INFO && options->require[0] == '\0')
        return tally_survey_verdict(&report.tally, reason);
    return check_cores(platform, options, core_count, reason);
}

enum verdict kernel_run(const struct platform *platform, const struct options *options)
{
    char reason[TEXT_LINE_SIZE];
    struct text text = text_over(reason, sizeof reason);

    report_begin(&report, platform, command_name(options->command));
    return report_end(&report, run_command(platform, options, &text), reason);
}

enum verdict kernel_refuse(const struct platform *platform, enum verdict verdict, const char *reason)
{
    report_begin(&report, platform, command_name(COMMAND_CHECK));
    return report_end(&report, verdict, reason);
}
