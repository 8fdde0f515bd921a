#include "kernel/kernel.h"

#include "arch/trap.h"
#include "kernel/runner/batch.h"
#include "kernel/sampler/sampler.h"
#include "kernel/survey.h"
#include "lib/log/reporter.h"

static struct reporter reporter;
static struct core_evidence cores[MAX_CORES];

static void explain_last_crash(void)
{
    if (trap_last_crash()->happened)
        explain_crash(&reporter.summary, trap_last_crash());
}

static enum verdict list_cases(const struct options *options, struct text *reason)
{
    struct catalog_entry entry;

    for (uint32_t position = 0; catalog_next(&entry, &position, options);)
        sink_line(&reporter.summary, "%s", entry.name);
    text_add(reason, "%u cases", catalog_count(options));
    return VERDICT_DONE;
}

static void survey_cores(const struct platform *platform, const struct options *options, uint32_t core_count)
{
    for (uint32_t i = 0; i < core_count; i++) {
        struct core_judgement judgement;

        survey_core(&cores[i], platform, options);
        judge_image_core(&judgement, &cores[i]);
        reporter_core(&reporter, &cores[i], &judgement);
        if (cores[i].probe == PROBE_CRASHED)
            explain_last_crash();
    }
}

static bool hold(const struct platform *platform, struct case_queue *queue, uint32_t seconds)
{
    sink_line(&reporter.summary, "hold: the stack is full; migrate or save the machine within %u s", seconds);
    platform->wait_seconds(seconds);
    return batch_capture_again(platform, queue);
}

static bool check_core(const struct platform *platform, const struct options *options, const struct core_evidence *core)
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
        platform->show_progress(reporter.log.results, reporter.log.planned, next.name);

        const struct batch *batch = batch_run(platform, &queue);

        if (batch == NULL || (batch->wants_hold && !hold(platform, &queue, options->hold_seconds)))
            return false;
        for (uint32_t i = 0; i < batch->count; i++)
            reporter_attempt(&reporter, core->number, &judgement.caps, &batch->attempts[i]);
    }
    return true;
}

static enum verdict check_cores(const struct platform *platform, const struct options *options, uint32_t core_count,
                                struct text *reason)
{
    reporter_plan(&reporter, catalog_count(options));
    for (uint32_t i = 0; i < core_count; i++) {
        if (!check_core(platform, options, &cores[i])) {
            explain_last_crash();
            text_add(reason, "core %u would not start, or faulted between cases", cores[i].number);
            return VERDICT_BROKEN;
        }
    }
    explain_tally(&reporter.summary, &reporter.tally);
    return tally_verdict(&reporter.tally, reason);
}

bool kernel_check_options(const struct platform *platform, const struct options *options, struct text *reason)
{
    if (!runs_benchmarks(options->command))
        return catalog_check_prefixes(options, reason);
    if (options->core.choice == CORES_ALL)
        return REFUSE(reason, "%s runs on one core: give core=N, or leave it out for the boot core",
                      command_name(options->command));
    return sampler_prepare(platform, options, reason);
}

static enum verdict measure_on_one_core(const struct platform *platform, const struct options *options,
                                        struct text *reason)
{
    cores[0].number = platform->boot_core;
    if (options->core.choice == CORES_ONE && survey_choose(cores, platform, options, reason) == 0)
        return VERDICT_USAGE;
    survey_cores(platform, options, 1);

    const bool can_be_borrowed =
        cores[0].probe == PROBE_NOT_RUN || cores[0].probe == PROBE_RECORDS || cores[0].probe == PROBE_SILENT;

    if (options->command == COMMAND_COUNT ? !can_be_borrowed : reporter.tally.usable_cores == 0)
        return tally_verdict(&reporter.tally, reason);
    return sampler_run(&reporter, &cores[0], options, reason);
}

static enum verdict run_command(const struct platform *platform, const struct options *options, struct text *reason)
{
    /* The user's mistakes come first, so that they show on a machine without an LBR too. */
    if (!kernel_check_options(platform, options, reason))
        return VERDICT_USAGE;
    if (runs_benchmarks(options->command))
        return measure_on_one_core(platform, options, reason);
    if (options->command == COMMAND_LIST)
        return list_cases(options, reason);

    const uint32_t core_count = survey_choose(cores, platform, options, reason);

    if (core_count == 0)
        return VERDICT_USAGE;
    survey_cores(platform, options, core_count);
    if (options->command == COMMAND_INFO && options->require[0] == '\0')
        return tally_survey_verdict(&reporter.tally, reason);
    return check_cores(platform, options, core_count, reason);
}

static void begin_log(const struct platform *platform, enum command command)
{
    const struct log_header header = {
        .version = LBRLAB_VERSION,
        .build_id = platform->build_id,
        .command = command_name(command),
        .options = platform->options_text,
        .run_id = __builtin_ia32_rdtsc(),
    };

    reporter_begin(&reporter, platform->log, &header, platform->show_line);
    for (const char *const *note = platform->notes; *note != NULL; note++)
        log_note(&reporter.log, *note);
}

enum verdict kernel_run(const struct platform *platform, const struct options *options, struct text *reason)
{
    begin_log(platform, options->command);

    const enum verdict verdict = run_command(platform, options, reason);

    log_end_results(&reporter.log, verdict, reason->data);
    return verdict;
}

enum verdict kernel_refuse(const struct platform *platform, enum command command, enum verdict verdict,
                           const char *reason)
{
    begin_log(platform, command);
    log_end_results(&reporter.log, verdict, reason);
    return verdict;
}
