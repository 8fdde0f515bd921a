#include "kernel/sampler/sampler.h"

#include "arch/pmi.h"
#include "arch/window.h"
#include "kernel/random/rng.h"
#include "kernel/sampler/counts.h"
#include "kernel/sampler/session.h"
#include "lib/log/samples.h"
#include "lib/options/sweep.h"
#include "lib/sample/explain.h"
#include "lib/sample/raw.h"

/* A repeat that has run, with its raw samples. */
struct finished_repeat {
    struct sample_repeat repeat;
    const uint8_t *samples;
    uint64_t pmi_handler;
};

static struct {
    const struct platform *platform;
    struct benches benches;
    uint64_t points[MAX_POINTS];
    uint32_t point_count; /* at least 1, since without arg= there is the point 0 */
    uint32_t point;       /* being measured */
    uint32_t samples_wanted;
    struct call_request request;
    struct call_result result; /* of the latest call */
    struct rng rng;
    size_t buffer_used;
    struct finished_repeat *repeats;
    uint32_t repeat_count;
    enum verdict machine_verdict; /* PASS, unless the machine cut the run short */
    struct sample_writer writer;
} sampler;

/* How many turns count needs is not known before the CPU is, so each event is allowed one. */
static uint32_t most_rounds(const struct options *options)
{
    char names[MAX_EVENTS][EVENT_NAME_SIZE];

    if (options->command == COMMAND_COUNT)
        return options_events(names, options);
    return options->command == COMMAND_SAMPLE ? options_repeats(options) : 1;
}

bool sampler_prepare(const struct platform *platform, const struct options *options, struct text *reason)
{
    sampler.platform = platform;
    sampler.point_count =
        sweep_points(sampler.points, options->sampling.args[0] != '\0' ? options->sampling.args : "0");
    if (!session_check_options(options, reason) ||
        !benches_open(&sampler.benches, platform, &options->sampling, reason))
        return false;

    const uint32_t most = sampler.point_count * sampler.benches.count * most_rounds(options);

    return most <= MAX_MEASUREMENTS ||
           REFUSE(reason, "arg=, bench= and %s= come to %u measurements, and a run may have %u",
                  options->command == COMMAND_COUNT ? "events" : "repeat", most, MAX_MEASUREMENTS);
}

static uint32_t planned_measurements(void)
{
    return sampler.point_count * sampler.benches.count * session_rounds(&sampler.request.session);
}

/* The calls of count are summed up at once, so each turn uses the same buffer. */
static bool allocate_results(const struct sampling_options *options, struct text *reason)
{
    const struct sample_session *session = &sampler.request.session;
    const size_t sizes[] = {
        [METHOD_SAMPLE] = (size_t)options->buffer_mib << 20,
        [METHOD_TRACE] =
            raw_sample_size(&sampler.request.caps) * planned_measurements() * (EMPTY_TRACES + session->repeats),
        [METHOD_COUNT] = sizeof(struct counted_call) * (EMPTY_COUNTS + session->repeats),
    };

    sampler.repeats = sampler.platform->allocate(sizeof sampler.repeats[0] * planned_measurements());
    if (sampler.repeats == NULL)
        return REFUSE(reason, "the firmware has no memory free for %u measurements; give a smaller repeat= or arg=",
                      planned_measurements());
    return benches_add_buffer(
        &sampler.benches, sampler.platform, sizes[session->method],
        session->method == METHOD_SAMPLE ? "give a smaller buffer=" : "give a smaller repeat= or arg=", reason);
}

static struct sample_context context_for(const struct bench *bench, uint64_t handler)
{
    const struct image_layout *image = &sampler.benches.image;
    const uint8_t *code = (const uint8_t *)image->start;

    return (struct sample_context){
        .caps = &sampler.request.caps,
        .filter = sampler.request.session.filter,
        .code = {{.address = bench->facts.load_bias, .size = bench->facts.size, .bytes = bench->memory},
                 {.address = memory_alias(code, sampler.request.session.ring != 0),
                  .size = image->code_end - image->start,
                  .bytes = code}},
        .resumes = {memory_alias(harness_iret, false), memory_alias(pmi_return, false)},
        .handler = {.address = handler, .events_only = true, .any_vector = true},
    };
}

static void get_sample(void *context, uint32_t index, struct sample *sample)
{
    const struct finished_repeat *finished = context;
    const struct lbr_caps *caps = &sampler.request.caps;
    const struct bench *bench = &sampler.benches.list[finished->repeat.bench];
    const struct sample_context about = context_for(bench, finished->pmi_handler);
    const bool traces = sampler.request.session.method == METHOD_TRACE;
    const struct raw_sample *raw =
        (const void *)(finished->samples + (index + (traces ? EMPTY_TRACES : 0U)) * raw_sample_size(caps));
    struct lbr_snapshot snapshot;

    if (traces) {
        sample_from_call(sample, &about, bench->facts.load_bias + bench->program.main, raw,
                         (const void *)finished->samples);
        return;
    }
    raw_sample_unpack(&snapshot, caps, raw);
    sample_from_stack(sample, &about, raw->ip, &snapshot);
}

/* With no `calls` that is only the set-up and the warm-up. NULL if the machine is at fault, which `reason` explains. */
static const struct call_result *take_measurement(const struct bench *bench, uint64_t calls, struct text *reason)
{
    const struct elf_program *program = &bench->program;
    const uint64_t bias = bench->facts.load_bias;
    struct call_request *request = &sampler.request;

    if (bench->needs_setup)
        elf_load(program, bench->memory, bias);
    request->setup = bench->needs_setup && program->setup != 0 ? bias + program->setup : 0;
    request->before = program->before != 0 ? bias + program->before : 0;
    request->main = bias + program->main;
    request->arg = sampler.points[sampler.point];
    request->calls = calls;
    request->buffer = sampler.benches.buffer + sampler.buffer_used;

    const struct call_result *result = &sampler.result;
    const bool ran = call_run(&sampler.result, sampler.platform, &sampler.benches.image, request);

    if (ran && result->obstacle == NULL && !result->fault.happened)
        return result;
    sampler.machine_verdict = ran && result->obstacle != NULL ? VERDICT_SKIP : VERDICT_BROKEN;
    if (!ran)
        text_add(reason, "core %u would not start, or faulted outside the benchmark", request->core.number);
    else if (result->obstacle != NULL)
        text_add(reason, "this CPU cannot %s: %s", method_names[request->session.method], result->obstacle);
    else
        msr_fault_add_words(reason, &result->fault);
    return NULL;
}

static struct finished_repeat *keep_repeat(const struct bench *bench, uint32_t number, const struct call_result *result)
{
    struct finished_repeat *finished = &sampler.repeats[sampler.repeat_count++];
    struct sample_context context = context_for(bench, window_stub(result->vector));

    *finished = (struct finished_repeat){
        .repeat = result->repeat,
        .samples = sampler.benches.buffer + sampler.buffer_used,
        .pmi_handler = result->pmi_handler,
    };
    finished->repeat.bench = bench->facts.number;
    finished->repeat.number = number;
    finished->repeat.point = sampler.point;
    finished->repeat.arg = sampler.points[sampler.point];
    context.filter = FILTER_ANY;
    context.keep_event = true;
    if (ending_is_broken(result->repeat.ending))
        sample_from_stack(&finished->repeat.last, &context, result->ip, &result->snapshot);
    return finished;
}

/*
 * Keeps a set-up or a warm-up that did not return, as repeat 0. Recording is slow on the virtual LBR, so it was off.
 * The branches that led to a crash are found by doing it again.
 */
static void keep_false_start(struct bench *bench, const struct call_result *result, struct text *reason)
{
    if (keep_repeat(bench, 0, result)->repeat.ending != ENDING_CRASHED ||
        sampler.request.session.method == METHOD_COUNT)
        return;
    bench->needs_setup = true;
    sampler.request.records_throughout = true;
    result = take_measurement(bench, 0, reason);
    sampler.request.records_throughout = false;
    if (result != NULL && result->repeat.ending == ENDING_CRASHED) {
        sampler.repeat_count--;
        keep_repeat(bench, 0, result);
    }
}

/* Returns how many calls to measure, or 0 if the buffer is full. */
static uint64_t prepare_round(uint32_t number)
{
    struct call_request *request = &sampler.request;
    const uint32_t wanted = sampler.samples_wanted;
    const uint32_t room =
        (uint32_t)((sampler.benches.buffer_size - sampler.buffer_used) / raw_sample_size(&request->caps));

    request->turn = number;
    if (request->session.method != METHOD_SAMPLE)
        return request->session.repeats;
    request->sample_limit = wanted != 0 && wanted <= room ? wanted : room;
    request->seed = (uint32_t)rng_next(&sampler.rng);
    return room == 0 ? 0 : wanted != 0 ? UINT64_MAX : 1;
}

/* Works out what follows from the buffer, and keeps the part of it that is still needed. */
static void finish_round(struct finished_repeat *finished)
{
    const struct call_request *request = &sampler.request;
    struct sample_repeat *repeat = &finished->repeat;
    struct sample sample;

    switch (request->session.method) {
    case METHOD_SAMPLE:
        if (repeat->ending == ENDING_ENOUGH_SAMPLES && request->sample_limit != sampler.samples_wanted)
            repeat->ending = ENDING_BUFFER_FULL;
        sampler.buffer_used += repeat->samples * raw_sample_size(&request->caps);
        break;
    case METHOD_TRACE:
        repeat->samples = (uint32_t)repeat->calls - repeat->left_out;
        for (uint32_t i = 0; i < repeat->samples; i++) {
            get_sample(finished, i, &sample);
            repeat->cut += sample.is_cut;
        }
        sampler.buffer_used += (EMPTY_TRACES + repeat->samples) * raw_sample_size(&request->caps);
        break;
    case METHOD_COUNT:
        counts_sum_up(repeat, &request->session, (const void *)finished->samples);
        break;
    }
}

/* False if the run must stop here. */
static bool run_round(struct bench *bench, uint32_t number, struct text *reason)
{
    const uint64_t calls = prepare_round(number);

    if (calls == 0) {
        keep_repeat(bench, number, &(struct call_result){.repeat.ending = ENDING_BUFFER_FULL});
        return false;
    }

    const struct call_result *result = take_measurement(bench, calls, reason);

    if (result == NULL)
        return false;
    bench->is_given_up = ending_is_broken(result->repeat.ending);
    if (result->stage != STAGE_MEASURED) {
        bench->is_given_up = true;
        keep_false_start(bench, result, reason);
        return sampler.machine_verdict == VERDICT_PASS;
    }

    struct finished_repeat *finished = keep_repeat(bench, number, result);

    finish_round(finished);
    /* Each turn of count starts afresh, so that all events see the same calls. */
    bench->needs_setup = finished->repeat.ending != ENDING_RETURNED || sampler.request.session.method == METHOD_COUNT;
    return finished->repeat.ending != ENDING_BUFFER_FULL;
}

static void run_sweep(struct text *reason)
{
    const uint32_t bench_count = sampler.benches.count;
    const uint32_t at_each_point = planned_measurements() / sampler.point_count;

    for (uint32_t done = 0; done < planned_measurements(); done++) {
        const uint32_t round = done % at_each_point / bench_count + 1;
        struct bench *bench = &sampler.benches.list[done % bench_count];
        struct text name = LOCAL_TEXT(POINT_NAME_SIZE);

        sampler.point = done / at_each_point;
        if (round == 1) {
            bench->needs_setup = true;
            bench->is_given_up = false;
        }
        if (bench->is_given_up)
            continue;
        point_add_name(&name, &sampler.request.session, &bench->facts, sampler.points[sampler.point]);
        sampler.platform->show_progress(done, planned_measurements(), name.data);
        if (!run_round(bench, round, reason))
            return;
    }
}

static enum verdict write_repeats(struct reporter *reporter, struct text *reason)
{
    const struct sample_session *session = &sampler.request.session;
    struct sample_tally tally = {.session = session};

    log_session(&sampler.writer, &reporter->log, session);
    explain_session(&reporter->summary, session);
    for (uint32_t i = 0; i < sampler.benches.count; i++)
        log_bench(&sampler.writer, &sampler.benches.list[i].facts);
    for (uint32_t i = 0; i < sampler.repeat_count; i++) {
        struct finished_repeat *finished = &sampler.repeats[i];
        const struct sample_bench *bench = &sampler.benches.list[finished->repeat.bench].facts;

        sampler.platform->show_progress(i, sampler.repeat_count, "writing the results");
        log_repeat(&sampler.writer, &finished->repeat, &(struct sample_source){get_sample, finished});
        explain_repeat(&reporter->summary, session, bench, &finished->repeat);
        sample_tally_add(&tally, bench, &finished->repeat);
    }
    return sampler.machine_verdict != VERDICT_PASS ? sampler.machine_verdict : sample_tally_verdict(&tally, reason);
}

enum verdict sampler_run(struct reporter *reporter, const struct core_evidence *core, const struct options *options,
                         struct text *reason)
{
    const struct sampling_options *sampling = &options->sampling;
    struct sample_session *session = &sampler.request.session;
    struct core_judgement found;

    judge_image_core(&found, core);
    sampler.request = (struct call_request){
        .core = *core,
        .caps = found.caps,
        .timeout = sampling->timeout,
        .frame_address = sampler.benches.frame_address,
    };

    const enum verdict planned = session_plan(session, options, core, &found.caps, &reporter->summary, reason);

    if (planned != VERDICT_DONE)
        return planned;
    if (!allocate_results(sampling, reason))
        return VERDICT_USAGE;
    session->points = sampling->args[0] != '\0' ? sampler.point_count : 0;
    sampler.request.tsc_per_second = sampler.platform->measure_tsc_per_second();
    sampler.samples_wanted = sampling->samples;
    sampler.rng.state = options->seed;
    sampler.machine_verdict = VERDICT_PASS;
    /* Whoever watches the console can then tell a long run from a hung one. */
    sink_line(&reporter->log.notes, "wait: the results follow within %lu s",
              (uint64_t)planned_measurements() * (STAGE_MEASURED + 1) * sampling->timeout);
    run_sweep(reason);
    return sampler.repeat_count != 0 ? write_repeats(reporter, reason) : sampler.machine_verdict;
}
