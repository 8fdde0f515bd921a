#include "tools/lbrlab/profile/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/lbrlab/common/safe_text.h"
#include "tools/lbrlab/profile/versions.h"
#include "tools/lbrlab/perfdata/parts.h"

struct source_pass {
    struct stack_source *source;
    const struct stack_receiver *receiver;
    const char *activity;
    uint32_t repeat;
};

void source_init(struct stack_source *source, const struct recording_options *options)
{
    *source = (struct stack_source){
        .options = *options,
        .facts = {.raw = options->raw,
                  .point = options->point,
                  .log = &source->log,
                  .perf = &source->perf,
                  .store = &source->store},
        .store = {.symfs = options->symfs != NULL ? options->symfs : "",
                  .kallsyms_path = options->kallsyms,
                  .objects = STRING_MAP(struct object_file)},
        .processes.store = &source->store,
    };
}

static void take_change(void *context, const struct perf_change *change)
{
    process_table_take(&((struct source_pass *)context)->source->processes, change);
}

static void take_progress(void *context, uint64_t done, uint64_t total)
{
    const struct source_pass *pass = context;

    if (pass->activity != NULL && pass->source->options.progress != NULL)
        pass->source->options.progress(pass->activity, done, total);
}

static bool read_perf_data(struct stack_source *source, int descriptor, const struct stack_receiver *survey,
                           struct error *error)
{
    struct source_pass pass = {.source = source, .activity = "scanning"};
    const struct perf_visitor visitor = {
        .stacks = *survey, .change = take_change, .progress = take_progress, .context = &pass};
    const struct perf_input input = {.path = source->facts.path, .descriptor = descriptor, .raw = source->facts.raw};
    const bool usable = perf_file_survey(&source->perf, input, &visitor, error);

    take_progress(&pass, 1, 1);
    if (!usable)
        return false;
    if (source->store.kallsyms_path == NULL)
        source->store.kallsyms_path = perf_saved_kallsyms(input.path);
    source->facts.cpu = safe_text(source->perf.cpu);
    source->facts.synthetic =
        strstr(source->facts.cpu, VIRTUAL_LBR_MARK) != NULL || strstr(source->facts.cpu, SYNTHETIC_CPU_NOTE) != NULL;
    return true;
}

/* The benchmark lies from address 0, and all above it is the harness. */
static void map_bench(struct stack_source *source, const struct sample_bench *bench)
{
    const struct build_id id = build_id_of_bench(bench), none = {0};
    struct object_file *harness = object_store_get(&source->store, "[harness]", &none);
    struct object_file *object = object_store_get(&source->store, bench->name, &id);

    harness->kind = OBJECT_MEMORY;
    object->kind = OBJECT_BENCHMARK;
    object->memory_size = bench->size;
    process_table_map(&source->processes, pid_of_bench(bench), 0,
                      &(struct object_mapping){.start = bench->size, .size = UINT64_MAX, .object = harness});
    process_table_map(&source->processes, pid_of_bench(bench), 0,
                      &(struct object_mapping){.size = bench->size, .object = object});
}

static bool is_chosen_bench(const struct stack_source *source, const struct sample_bench *bench)
{
    const char *name = source->options.bench;
    char number[16];

    if (name == NULL || text_equal(bench->name, name))
        return true;
    snprintf(number, sizeof number, "%u", bench->number + 1);
    return text_equal(name, number) ||
           (text_starts_with(bench->name, name) && text_equal(bench->name + strlen(name), ".elf"));
}

static bool is_of_chosen_point(const struct stack_source *source, const struct sample_repeat *repeat)
{
    return is_chosen_point(source->options.point, repeat) &&
           is_chosen_bench(source, &source->log.sampling.benches[repeat->bench]);
}

/* Repeat 0 is the set-up and the warm-up. */
static bool is_chosen(const struct stack_source *source, const struct sample_repeat *repeat)
{
    return repeat->number != 0 && is_of_chosen_point(source, repeat);
}

static void show_sample(void *context, const struct sample_repeat *repeat, const struct sample *sample)
{
    const struct source_pass *pass = context;
    const struct logged_sampling *sampling = &pass->source->log.sampling;
    struct converted_sample converted;

    convert_sample(&converted, &sampling->session, &sampling->benches[repeat->bench], sample);
    converted.stack.repeat = pass->repeat;
    pass->receiver->stack(pass->receiver->context, &converted.stack);
}

static void survey_sample(void *context, const struct sample_repeat *repeat, const struct sample *sample)
{
    if (is_chosen(((const struct source_pass *)context)->source, repeat))
        show_sample(context, repeat, sample);
}

static bool choose_benches(struct stack_source *source, struct error *error)
{
    const struct logged_sampling *sampling = &source->log.sampling;
    const char *name = source->options.bench;

    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (!sampling->has_bench[i])
            continue;
        map_bench(source, &sampling->benches[i]);
        source->facts.chosen_benches += is_chosen_bench(source, &sampling->benches[i]);
    }
    if (source->facts.chosen_benches > 0 || name == NULL)
        return true;
    error_add(error, "it has no benchmark '%s', only", name);
    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (sampling->has_bench[i])
            error_add(error, " %s", sampling->benches[i].name);
    }
    return false;
}

static bool read_log(struct stack_source *source, int descriptor, const struct stack_receiver *survey,
                     struct error *error)
{
    const struct logged_sampling *sampling = &source->log.sampling;
    struct recording_facts *facts = &source->facts;
    struct source_pass pass = {.source = source, .receiver = survey};
    const struct sample_visitor observer = {.sample = survey_sample, .context = &pass};
    uint64_t records = 0;

    if (lseek(descriptor, 0, SEEK_END) == 0)
        return error_add(error, "it is empty");
    lseek(descriptor, 0, SEEK_SET);
    if (!sampled_run_read(&source->log, descriptor, source->options.run, &observer, error)) {
        if (source->log.run.number == 0 && source->options.run == 0)
            error_add(error, "; nor is it a perf.data");
        return false;
    }
    if (!choose_benches(source, error) || !sampled_run_check_point(&source->log, source->options.point, error))
        return false;
    facts->repeats = allocate(sampling->repeat_count, sizeof *facts->repeats);
    for (size_t i = 0; i < sampling->repeat_count; i++) {
        if (is_chosen(source, &sampling->repeats[i].logged.repeat)) {
            facts->repeats[facts->repeat_count++] = sampling->repeats[i].logged.repeat;
            records += sampling->repeats[i].intact_records;
        }
    }
    for (size_t i = 0; i < sampling->repeat_count; i++) {
        const struct sample_repeat *repeat = &sampling->repeats[i].logged.repeat;

        if (repeat->number == 0 && is_of_chosen_point(source, repeat))
            facts->repeats[facts->repeat_count + facts->false_start_count++] = *repeat;
    }
    facts->is_log = true;
    facts->synthetic = sampling->synthetic;
    facts->cpu = safe_text(source->log.has_identity ? source->log.identity.brand : "");
    if (source->options.takes_figures && facts->repeat_count + facts->false_start_count > 0 &&
        (sampling->session.method != METHOD_SAMPLE || sampling->session.points != 0))
        return true;
    return (source->options.takes_figures || sampled_run_check_method(&source->log, error)) &&
           (records > 0 || error_add(error, "it has no branch stacks; see what lbrlab check says of it"));
}

bool source_read(struct stack_source *source, int descriptor, const struct stack_receiver *survey, struct error *error)
{
    if (source->options.point.is_made && is_perf_data(descriptor))
        return error_add(error, "it is a perf.data, but --arg is for logs");
    if (!(is_perf_data(descriptor) ? read_perf_data : read_log)(source, descriptor, survey, error))
        return false;
    process_table_finish(&source->processes);
    separate_versions(source);
    return selection_apply(source, error);
}

void source_clear(struct stack_source *source)
{
    perf_file_clear(&source->perf);
    sampling_clear(&source->log.sampling);
    process_table_clear(&source->processes);
    object_store_clear(&source->store);
    free(source->facts.repeats);
    free(source->chosen_events);
    strings_clear(&source->facts.selection_notes);
}

void source_visit(struct stack_source *source, const struct stack_receiver *receiver, const char *activity)
{
    const struct logged_sampling *sampling = &source->log.sampling;
    struct source_pass pass = {.source = source, .receiver = receiver, .activity = activity};

    if (!source->facts.is_log)
        perf_file_visit(&source->perf,
                        &(struct perf_visitor){.stacks = *receiver, .progress = take_progress, .context = &pass});
    for (size_t i = 0; i < sampling->repeat_count; i++) {
        if (!is_chosen(source, &sampling->repeats[i].logged.repeat))
            continue;
        sampling_visit(sampling, &sampling->repeats[i],
                       &(struct sample_visitor){.sample = show_sample, .context = &pass});
        take_progress(&pass, ++pass.repeat, source->facts.repeat_count);
    }
    take_progress(&pass, 1, 1);
}
