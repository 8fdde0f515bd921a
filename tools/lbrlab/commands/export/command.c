#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/lbrlab/commands/commands.h"
#include "tools/lbrlab/commands/export/cleaner.h"
#include "tools/lbrlab/commands/shared/point_option.h"
#include "tools/lbrlab/terminal/messages.h"
#include "tools/lbrlab/terminal/options.h"
#include "tools/lbrlab/perfdata/format.h"
#include "tools/lbrlab/perfdata/writer.h"

/* The old file is kept, as perf keeps it, since it may be a real recording. */
static const struct output_kind recording_kind = {
    .noun = "a perf.data file", .magic = PERF_MAGIC, .suffix = ".data", .needs_seeking = true, .keeps_old = true};

/* Returns the descriptor, which can seek. */
static int read_log(struct sampled_run *sampled, const char *path, uint32_t run, struct point_choice point)
{
    struct error error = {0};
    const int descriptor = recording_open_input(path, &error);

    if (descriptor < 0 || !sampled_run_read(sampled, descriptor, run, NULL, &error) ||
        !sampled_run_check_method(sampled, &error) || !sampled_run_check_point(sampled, point, &error))
        die(EXIT_USAGE, "%s: %s", path, error.message);
    return descriptor;
}

/* By its absolute path, under which perf will look for it. */
static void open_benchmark(struct elf_file **file, const char *path)
{
    struct error error = {0};

    *file = elf_file_open(resolved_path(path), &error);
    if (*file == NULL)
        die(EXIT_USAGE, "%s: %s", path, error.message);
    if ((*file)->code_kind != CODE_X86_64)
        die(EXIT_USAGE, "%s: it is not an x86-64 ELF file", path);
    if ((*file)->is_cut_off)
        die(EXIT_USAGE, "%s: it is cut off", path);
    if ((*file)->mapping_count == 0)
        die(EXIT_USAGE, "%s: it has no code to load: it is an object file, or is cut off", path);
}

static _Noreturn void refuse_file(const char *path, const struct elf_file *file, const struct logged_sampling *sampling)
{
    struct error ids = {0};

    for (size_t i = 0; i < MAX_BENCHES; i++) {
        const struct build_id id = build_id_of_bench(&sampling->benches[i]);

        if (sampling->has_bench[i])
            error_add(&ids, "; the log's %s has %s%s", sampling->benches[i].name, build_id_phrase(&id),
                      build_id_equal(&id, &file->build_id) ? " and another size" : "");
    }
    die(EXIT_USAGE, "%s is not the file that was sampled: it has %s%s", path, build_id_phrase(&file->build_id),
        ids.message);
}

/* A file may match several benchmarks, as when it was sampled under two names. Then its own name settles it. */
static bool assign_file(struct export_plan *plan, const struct elf_file *file)
{
    const struct logged_sampling *sampling = &plan->sampled->sampling;
    bool matches[MAX_BENCHES], named[MAX_BENCHES], any_match = false, any_named = false;

    for (size_t i = 0; i < MAX_BENCHES; i++) {
        const struct sample_bench *bench = &sampling->benches[i];
        const struct build_id id = build_id_of_bench(bench);

        matches[i] = sampling->has_bench[i] && elf_file_is_benchmark(file, &id, bench->size);
        named[i] = matches[i] && text_equal(basename(file->path), basename(bench->name));
        any_match |= matches[i];
        any_named |= named[i];
    }
    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (any_named ? named[i] : matches[i])
            plan->files[i] = file;
    }
    return any_match;
}

static void choose_benches(struct export_plan *plan, struct elf_file **files, const struct strings *paths)
{
    const struct logged_sampling *sampling = &plan->sampled->sampling;

    for (size_t i = 0; i < paths->count; i++) {
        open_benchmark(&files[i], paths->items[i]);
        if (!assign_file(plan, files[i]))
            refuse_file(paths->items[i], files[i], sampling);
    }
    for (size_t i = 0; i < MAX_BENCHES; i++)
        plan->chosen[i] = paths->count > 0 ? plan->files[i] != NULL : sampling->has_bench[i];
}

static void warn_of_bench(const struct export_plan *plan, const struct sample_bench *bench)
{
    const struct elf_file *file = plan->files[bench->number];

    if (!plan->chosen[bench->number])
        print_error("note: %s is left out; another --elf would add it", bench->name);
    else if (file == NULL)
        print_error("warning: without --elf, perf has the addresses of %s, but no symbols, code or source lines%s",
                    bench->name, bench->built_in ? "; make leaves the built-in benchmarks in build/bench/" : "");
    else if (!build_id_is_set(&file->build_id))
        print_error("warning: %s has no build id, so only its size shows that it is the file that was sampled",
                    file->path);
    else if (!elf_file_has_section(file, ".debug_info") && !elf_file_has_section(file, ".gnu_debuglink"))
        print_error("note: %s has no debug information, which source lines and llvm-profgen need", file->path);
}

static void print_warnings(const struct export_plan *plan, struct spoilt_calls spoilt)
{
    const struct sampled_run *sampled = plan->sampled;
    struct strings warnings = {0};

    if (!option_is_given("run") && sampled->sampling_runs > 1)
        print_error("note: %u runs in the log sampled; this is the last, run %u, and --run picks another",
                    sampled->sampling_runs, sampled->run.number);
    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (sampled->sampling.has_bench[i])
            warn_of_bench(plan, &sampled->sampling.benches[i]);
    }
    if (sampled->sampling.session.points > 1 && !plan->point.is_made)
        print_error("note: the %u points of the sweep are exported together; --arg picks one",
                    sampled->sampling.session.points);
    sampled_run_list_warnings(sampled, spoilt, &warnings);
    sink_strings(&error_lines, "warning: ", &warnings);
    if (sampled->sampling.synthetic)
        print_error("note: " SYNTHETIC_NOTE);
    strings_clear(&warnings);
}

static void export_samples(const struct export_plan *plan, const struct export_cleaner *cleaner, const char *log,
                           const char *output)
{
    const struct logged_sampling *sampling = &plan->sampled->sampling;
    struct error error = {0};
    struct spoilt_calls spoilt = {0};
    uint64_t samples = 0;

    for (size_t i = 0; i < sampling->repeat_count; i++) {
        if (is_exported(plan, &sampling->repeats[i])) {
            samples += sampling->repeats[i].intact_samples;
            add_spoilt_calls(&spoilt, &sampling->repeats[i].logged.repeat);
        }
    }
    print_warnings(plan, spoilt);
    if (samples == 0)
        die(EXIT_USAGE, "%s: it has no samples to export; see what lbrlab check says of it", log);
    if (!output_save(output, &recording_kind, write_perf_data, plan, &error))
        die(EXIT_BROKEN, "%s", error.message);
    printf("%s: %lu samples, %lu records\n", safe_text(output), samples, cleaner->records);
}

int export_command(int argc, char **argv)
{
    const char *output = "perf.data";
    struct strings elf_paths = {0};
    uint32_t run = 0;
    const char *arg = NULL;
    bool raw = false;
    const struct command_option options[] = {
        LIST_OPTION(
            "elf", "FILE", &elf_paths, MAX_BENCHES,
            "the benchmark that was sampled, known by its build id. Of several benchmarks, those named are exported"),
        NUMBER_OPTION("run", "N", &run, 1, LOG_MAX_RUNS, "which run of the log (default: the last that sampled)"),
        TEXT_OPTION("arg", "N", &arg, POINT_OPTION_HELP),
        FLAG_OPTION("raw", &raw, "keep the records that an erratum spoilt, as perf record would"),
        OUTPUT_OPTION("output", &output, &recording_kind, "where to write (default: perf.data)", .letter = 'o'),
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "Usage: lbrlab export LOG [--elf FILE]... [--run N] [--arg N] [--raw] [-o FILE]\n"
                 "Writes the samples of a log as a perf.data file. A LOG of - is standard input.\n",
        .options = options,
        .epilogue = "The exit status is 0, even if the log has lost samples; 2 for a bad\n"
                    "argument or input; and 3 if the file cannot be written.\n",
    };
    const struct strings logs = parse_command_line(&syntax, argc, argv);
    struct elf_file *files[MAX_BENCHES] = {0};
    struct sampled_run sampled;
    struct export_cleaner cleaner;
    struct export_plan plan = {.sampled = &sampled};

    if (logs.count != 1)
        die(EXIT_USAGE, "export needs one log, or - for standard input; see lbrlab export --help");
    plan.point = read_point_option(arg);

    const int descriptor = read_log(&sampled, logs.items[0], run, plan.point);

    choose_benches(&plan, files, &elf_paths);
    cleaner_attach(&cleaner, &plan, logs.items[0], descriptor, raw);
    export_samples(&plan, &cleaner, logs.items[0], output);
    cleaner_finish(&cleaner);
    close(descriptor);
    for (size_t i = 0; i < MAX_BENCHES; i++)
        elf_file_close(files[i]);
    sampling_clear(&sampled.sampling);
    strings_clear(&elf_paths);
    return EXIT_SUCCESS;
}
