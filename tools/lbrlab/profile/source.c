#include "tools/lbrlab/profile/source.h"

#include <stdlib.h>
#include <unistd.h>

#include "lib/sample/explain.h"
#include "tools/lbrlab/common/input.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"

enum {
    FIRST_PID = 100,
    LOG_CLASS_SHIFT = 56, /* perf's type has no room for all our classes; these bits are reserved there */
    TYPE_COND_CALL = 9,
    TYPE_COND_RET = 10,
    NEW_TYPE_LAST_FAULT = 2,
    MISSING_NAMED = 3,
};

struct source_pass {
    struct stack_source *source;
    const struct stack_receiver *receiver;
    struct progress_line *progress;
    uint32_t repeat;
};

static void take_change(void *context, const struct perf_change *change)
{
    process_table_take(&((struct source_pass *)context)->source->processes, change);
}

static void take_progress(void *context, uint64_t done, uint64_t total)
{
    const struct source_pass *pass = context;

    if (pass->progress != NULL)
        progress_show(pass->progress, done, total);
}

static bool open_perf_data(struct stack_source *source, const struct view_options *options, struct text *error)
{
    struct progress_line progress = progress_begin("scanning");
    struct source_pass pass = {.source = source, .progress = &progress};
    const struct perf_visitor visitor = {.change = take_change, .progress = take_progress, .context = &pass};

    /* Of two inputs, the other may be the log. */
    if ((options->bench != NULL || options->run != 0) && options->input_count == 1) {
        text_add(error, "it is a perf.data, but --bench and --run are for logs");
        return false;
    }

    const bool usable = perf_file_survey(&source->perf, source->descriptor, &visitor, error);

    progress_end(&progress);
    if (!usable)
        return false;
    source->facts.filter = (uint32_t)source->perf.attributes[source->perf.stack_event].branch_sample_type;
    source->event = safe_copy(source->perf.event);
    source->cpu = safe_copy(source->perf.cpu);
    return true;
}

bool source_read_log(struct sampled_run *log, int descriptor, uint32_t run, struct text *error)
{
    char path[32];

    text_set(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return sampled_run_read(log, path, run, error);
}

static void map_bench(struct stack_source *source, const struct sample_bench *bench)
{
    const struct build_id id = build_id_from(bench->build_id, bench->build_id_size), none = {0};
    struct object_file *harness = object_store_get(&source->store, "[harness]", &none);
    struct object_file *object = object_store_get(&source->store, bench->name, &id);

    harness->kind = OBJECT_MEMORY;
    object->kind = OBJECT_BENCHMARK;
    object->memory_size = bench->size;
    process_table_map(&source->processes, FIRST_PID + bench->number, 0,
                      &(struct object_mapping){bench->size, UINT64_MAX, 0, harness});
    process_table_map(&source->processes, FIRST_PID + bench->number, 0,
                      &(struct object_mapping){0, bench->size, 0, object});
}

static bool bench_is_named(const struct sample_bench *bench, const char *name)
{
    char number[16], file[BENCH_NAME_SIZE + sizeof ".elf"];

    text_set(number, sizeof number, "%u", bench->number + 1);
    text_set(file, sizeof file, "%s.elf", name);
    return text_equal(name, number) || text_equal(bench->name, name) || text_equal(bench->name, file);
}

static bool choose_benches(struct stack_source *source, const char *name, struct text *error)
{
    const struct logged_sampling *sampling = &source->log.sampling;
    bool any = false;

    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (!sampling->has_bench[i])
            continue;
        map_bench(source, &sampling->benches[i]);
        source->chosen[i] = name == NULL || bench_is_named(&sampling->benches[i], name);
        any |= source->chosen[i];
    }
    if (any || name == NULL)
        return true;
    text_add(error, "it has no benchmark '%s', only", name);
    for (size_t i = 0; i < MAX_BENCHES; i++)
        text_add(error, "%s%s", sampling->has_bench[i] ? " " : "",
                 sampling->has_bench[i] ? sampling->benches[i].name : "");
    return false;
}

static bool is_chosen(const struct stack_source *source, const struct logged_repeat *repeat)
{
    return source->chosen[repeat->logged.repeat.bench] && repeat->logged.repeat.number != 0;
}

static bool open_log(struct stack_source *source, const struct view_options *options, struct text *error)
{
    const struct logged_sampling *sampling = &source->log.sampling;
    struct recording_facts *facts = &source->facts;
    uint64_t records = 0;

    if (!source_read_log(&source->log, source->descriptor, options->run, error)) {
        if (source->log.run.number == 0 && options->run == 0)
            text_add(error, "; nor is it a perf.data");
        return false;
    }
    if (!choose_benches(source, options->bench, error))
        return false;
    source->repeats = must_have(calloc(sampling->repeat_count + 1, sizeof *source->repeats));
    for (size_t i = 0; i < sampling->repeat_count; i++) {
        if (is_chosen(source, &sampling->repeats[i])) {
            source->repeats[facts->repeat_count++] = sampling->repeats[i].logged.repeat;
            records += sampling->repeats[i].intact_records;
        }
    }
    facts->is_log = true;
    facts->synthetic = sampling->synthetic;
    facts->filter = sampling->session.filter;
    facts->repeats = source->repeats;
    facts->benches = sampling->benches;
    source->event = safe_copy(sampling->session.event);
    source->cpu = safe_copy(source->log.has_identity ? source->log.identity.brand : "");
    if (records == 0)
        text_add(error, "it has no branch stacks; see what lbrlab check says of it");
    return records > 0;
}

static bool open_named_files(struct stack_source *source, const struct view_options *options)
{
    for (size_t i = 0; i < options->elf_count; i++) {
        char cause[TEXT_LINE_SIZE];
        struct text error = text_over(cause, sizeof cause);

        if (!object_store_add_file(&source->store, options->elf_paths[i], &error)) {
            print_error("%s: %s", options->elf_paths[i], cause);
            return false;
        }
    }
    return true;
}

bool source_open(struct stack_source *source, const char *path, const struct view_options *options)
{
    struct recording_facts *facts = &source->facts;
    char cause[2 * TEXT_LINE_SIZE], magic[8] = {0};
    struct text error = text_over(cause, sizeof cause);

    *source = (struct stack_source){
        .facts.path = path,
        .descriptor = -1,
        .store = {.symfs = options->symfs, .kallsyms = options->kallsyms, .test_fit = fit_test, .context = source},
        .processes.store = &source->store};
    if (!open_named_files(source, options))
        return false;
    source->descriptor = input_open(path, &error);
    if (source->descriptor >= 0 && pread(source->descriptor, magic, sizeof magic, 0) == 0)
        text_add(&error, "it is empty");
    if (error.length > 0 || !(perf_has_magic(magic) ? open_perf_data : open_log)(source, options, &error)) {
        print_error("%s: %s", path, cause);
        return false;
    }
    process_table_finish(&source->processes);
    facts->event = source->event;
    facts->cpu = source->cpu;
    facts->call_stack = facts->filter & FILTER_CALL_STACK;
    facts->has_blocks = options->raw || (facts->filter & FILTER_ANY && !facts->call_stack);
    return true;
}

void source_close(struct stack_source *source)
{
    if (source->descriptor >= 0)
        close(source->descriptor);
    perf_file_clear(&source->perf);
    sampling_clear(&source->log.sampling);
    key_map_clear(&source->probes.by_object);
    process_table_clear(&source->processes);
    object_store_clear(&source->store);
    free(source->repeats);
    free(source->event);
    free(source->cpu);
}

static uint64_t link_address(const struct sample_bench *bench, uint64_t address)
{
    return bench_contains(bench, address) ? address - bench->load_bias : address;
}

static uint64_t flags_of(const struct sample_session *session, const struct sample_record *record)
{
    const uint64_t type = record->branch_class <= LBRLAB_IRQ ? record->branch_class : LBRLAB_UNKNOWN;
    uint64_t flags = (uint64_t)record->cycles << ENTRY_CYCLES_SHIFT | type << ENTRY_TYPE_SHIFT |
                     (uint64_t)record->branch_class << LOG_CLASS_SHIFT;

    if (session->has_mispredict)
        flags |= record->mispredicted ? ENTRY_MISPREDICTED : ENTRY_PREDICTED;
    return flags | (record->in_transaction ? ENTRY_IN_TRANSACTION : 0) | (record->aborted ? ENTRY_ABORTED : 0);
}

static void take_log_sample(void *context, const struct sample *sample)
{
    const struct source_pass *pass = context;
    const struct logged_sampling *sampling = &pass->source->log.sampling;
    const struct sample_bench *bench = &sampling->benches[pass->source->repeats[pass->repeat].bench];
    struct perf_entry entries[LBR_MAX_DEPTH];

    for (size_t i = 0; i < sample->count; i++) {
        const struct sample_record *record = &sample->records[i];

        entries[i] = (struct perf_entry){link_address(bench, record->from), link_address(bench, record->to),
                                         flags_of(&sampling->session, record)};
    }
    pass->receiver->stack(pass->receiver->context,
                          &(struct perf_stack){link_address(bench, sample->ip), sampling->session.period, 0,
                                               FIRST_PID + bench->number, pass->repeat, sample->count, entries});
}

static void take_perf_stack(void *context, const struct perf_stack *stack)
{
    const struct stack_receiver *receiver = ((struct source_pass *)context)->receiver;

    receiver->stack(receiver->context, stack);
}

void source_visit(struct stack_source *source, const struct stack_receiver *receiver, struct progress_line *progress)
{
    const struct logged_sampling *sampling = &source->log.sampling;
    struct source_pass pass = {source, receiver, progress, 0};

    if (!source->facts.is_log)
        perf_file_visit(&source->perf, &(struct perf_visitor){take_perf_stack, NULL, take_progress, &pass});
    for (size_t i = 0; i < sampling->repeat_count; i++) {
        if (!is_chosen(source, &sampling->repeats[i]))
            continue;
        sampling_visit(sampling, &sampling->repeats[i], &(struct sample_visitor){take_log_sample, &pass});
        take_progress(&pass, ++pass.repeat, source->facts.repeat_count);
    }
}

enum lbrlab_class source_class_of(const struct stack_source *source, uint64_t flags)
{
    const unsigned type = flags >> ENTRY_TYPE_SHIFT & ENTRY_TYPE_MASK;

    if (source->facts.is_log)
        return flags >> LOG_CLASS_SHIFT < LBRLAB_CLASS_LIMIT ? (enum lbrlab_class)(flags >> LOG_CLASS_SHIFT)
                                                             : LBRLAB_UNKNOWN;
    if (flags & ENTRY_ABORTED)
        return LBRLAB_ABORT;
    if (type == TYPE_COND_CALL || type == TYPE_COND_RET)
        return type == TYPE_COND_CALL ? LBRLAB_CALL : LBRLAB_RET;
    if (type == ENTRY_TYPE_EXTENDED && (flags >> ENTRY_NEW_TYPE_SHIFT & ENTRY_TYPE_MASK) <= NEW_TYPE_LAST_FAULT)
        return LBRLAB_IRQ;
    return type <= LBRLAB_IRQ ? (enum lbrlab_class)type : LBRLAB_UNKNOWN;
}

void add_note(struct strings *notes, const char *format, ...)
{
    char buffer[4 * TEXT_LINE_SIZE];
    struct text text = text_over(buffer, sizeof buffer);
    va_list arguments;

    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);

    char *safe = safe_copy(buffer);

    strings_add(notes, safe);
    free(safe);
}

static void add_log_notes(const struct stack_source *source, struct strings *notes)
{
    const struct log_run *run = &source->log.run;
    char buffer[TEXT_LINE_SIZE];
    struct text losses = text_over(buffer, sizeof buffer);
    unsigned benches = 0;

    for (size_t i = 0; i < MAX_BENCHES; i++)
        benches += source->chosen[i];
    if (benches > 1)
        add_note(notes, "%u benchmarks are shown together; --bench picks one, and lbrlab diff compares two", benches);
    if (source->log.sampling_runs > 1)
        add_note(notes, "this is run %u of a log in which %u sampled; --run picks another", run->number,
                 source->log.sampling_runs);
    if (sampling_add_losses(&losses, &source->log.sampling))
        add_note(notes, "%s", buffer);
    if (run->damage_count > run->loss_count)
        add_note(notes, "the log is cut off or was changed; lbrlab check says where");
    else if (run->has_end && run->end.verdict != VERDICT_DONE)
        add_note(notes, "the run ended in %s %s", verdict_name(run->end.verdict), run->end.reason);
    if (source->facts.synthetic)
        add_note(notes, "the log comes from the virtual LBR, so its mispredicts and cycles are synthetic");
}

static void add_perf_notes(const struct perf_file *file, struct strings *notes)
{
    if (file->damage[0] != '\0')
        add_note(notes, "%s; the %lu whole samples are used", file->damage, file->stacks);
    if (file->malformed > 0)
        add_note(notes, "%lu malformed records of the file are skipped", file->malformed);
    if (file->lost > 0)
        add_note(notes, "the kernel lost %lu events while recording", file->lost);
    if (file->several_events)
        add_note(notes, "the branch stacks of several events are shown together");
}

void source_add_notes(const struct stack_source *source, struct strings *notes)
{
    if (source->facts.is_log)
        add_log_notes(source, notes);
    else
        add_perf_notes(&source->perf, notes);
}

void source_add_file_notes(const struct stack_source *source, struct strings *notes)
{
    const struct strings *missing = &source->store.missing;
    char buffer[2 * TEXT_LINE_SIZE];
    struct text names = text_over(buffer, sizeof buffer);

    for (size_t i = 0; i < source->store.doubts.count; i++)
        add_note(notes, "%s", source->store.doubts.items[i]);
    for (size_t i = 0; i < missing->count && i < MISSING_NAMED; i++)
        text_add(&names, "%s%s", i > 0 ? ", " : "", missing->items[i]);
    if (missing->count > MISSING_NAMED)
        text_add(&names, " and %zu more", missing->count - MISSING_NAMED);
    if (missing->count > 0)
        add_note(notes, "not found, so without symbols or code: %s; use --elf%s", buffer,
                 source->facts.is_log ? "" : " or --symfs");
}
