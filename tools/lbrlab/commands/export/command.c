#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/lbrlab/commands/commands.h"
#include "tools/lbrlab/common/input.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/common/options.h"
#include "tools/lbrlab/common/output.h"
#include "tools/lbrlab/perfdata/format.h"
#include "tools/lbrlab/perfdata/writer.h"

/* The old file is kept, as perf keeps it, since it may be a real recording. */
static const struct output_kind recording_kind = {
    .noun = "a perf.data file", .magic = PERF_MAGIC, .suffix = ".data", .needs_seeking = true, .keeps_old = true};

struct request {
    struct command_line line;
    const char *log, *output;
    struct strings elf_paths;
    uint32_t run;
};

static bool parse_request(struct request *request, int argc, char **argv)
{
    const struct command_option options[] = {
        LIST_OPTION(
            "elf", "FILE", &request->elf_paths, MAX_BENCHES,
            "the benchmark that was sampled, known by its build id. Of several benchmarks, those named are exported"),
        NUMBER_OPTION("run", "N", &request->run, 1, LOG_MAX_RUNS,
                      "which run of the log (default: the last that sampled)"),
        OUTPUT_OPTION("output", &request->output, &recording_kind, "where to write (default: perf.data)",
                      .letter = 'o'),
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "Usage: lbrlab export LOG [--elf FILE]... [--run N] [-o FILE]\n"
                 "Writes the samples of a log as a perf.data file. A LOG of - is standard input.\n",
        .options = options,
        .epilogue = "The exit status is 0, even if the log has lost samples; 2 for a bad\n"
                    "argument or input; and 3 if the file cannot be written.\n",
    };

    if (!command_line_parse(&request->line, &syntax, argc, argv))
        return false;
    if (request->line.operands.count != 1) {
        print_error("export needs one log, or - for standard input; see lbrlab export --help");
        return false;
    }
    request->log = request->line.operands.items[0];
    return true;
}

static bool read_log(struct sampled_run *sampled, const struct request *request)
{
    struct error error = {0};
    const int descriptor = input_open(request->log, &error);
    const bool was_read = descriptor >= 0 && sampled_run_read(sampled, descriptor, request->run, NULL, &error);

    if (descriptor >= 0)
        close(descriptor);
    if (!was_read)
        print_error("%s: %s", request->log, error.message);
    return was_read;
}

static bool check_benchmark(const struct elf_file *file, struct error *error)
{
    if (file->code_kind != CODE_X86_64)
        return error_add(error, "it is not an x86-64 ELF file");
    if (file->is_cut_off)
        return error_add(error, "it is cut off");
    return file->mapping_count > 0 || error_add(error, "it has no code to load: it is an object file, or is cut off");
}

/* By its absolute path, under which perf will look for it. */
static struct elf_file *open_benchmark(const char *path, struct error *error)
{
    char *absolute = realpath(path, NULL);
    struct elf_file *file = elf_file_open(absolute != NULL ? absolute : path, error);

    free(absolute);
    return file;
}

static struct build_id id_of(const struct sample_bench *bench)
{
    return build_id_from(bench->build_id, bench->build_id_size);
}

static void refuse_file(const char *path, const struct elf_file *file, const struct logged_sampling *sampling)
{
    struct error ids = {0};

    for (size_t i = 0; i < MAX_BENCHES; i++) {
        const struct build_id id = id_of(&sampling->benches[i]);

        if (sampling->has_bench[i])
            error_add(&ids, "; the log's %s has %s%s", sampling->benches[i].name, build_id_phrase(&id).text,
                      build_id_equal(&id, &file->build_id) ? " and another size" : "");
    }
    print_error("%s is not the file that was sampled: it has %s%s", path, build_id_phrase(&file->build_id).text,
                ids.message);
}

/* A file may match several benchmarks, as when it was sampled under two names. Then its own name settles which it is.
 */
static bool assign_file(struct export_plan *plan, const struct elf_file *file)
{
    const struct logged_sampling *sampling = &plan->sampled->sampling;
    bool matches[MAX_BENCHES], named[MAX_BENCHES], any_match = false, any_named = false;

    for (size_t i = 0; i < MAX_BENCHES; i++) {
        const struct sample_bench *bench = &sampling->benches[i];
        const struct build_id id = id_of(bench);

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

static bool choose_benches(struct export_plan *plan, struct elf_file **files, const struct strings *paths)
{
    const struct logged_sampling *sampling = &plan->sampled->sampling;
    struct error error = {0};

    for (size_t i = 0; i < paths->count; i++) {
        files[i] = open_benchmark(paths->items[i], &error);
        if (files[i] == NULL || !check_benchmark(files[i], &error)) {
            print_error("%s: %s", paths->items[i], error.message);
            return false;
        }
        if (!assign_file(plan, files[i])) {
            refuse_file(paths->items[i], files[i], sampling);
            return false;
        }
    }
    for (size_t i = 0; i < MAX_BENCHES; i++)
        plan->chosen[i] = paths->count > 0 ? plan->files[i] != NULL : sampling->has_bench[i];
    return true;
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

static void print_warnings(const struct export_plan *plan, const struct request *request)
{
    const struct sampled_run *sampled = plan->sampled;
    struct strings warnings = {0};

    if (request->run == 0 && sampled->sampling_runs > 1)
        print_error("note: %u runs in the log sampled; this is the last, run %u, and --run picks another",
                    sampled->sampling_runs, sampled->run.number);
    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (sampled->sampling.has_bench[i])
            warn_of_bench(plan, &sampled->sampling.benches[i]);
    }
    sampled_run_list_warnings(sampled, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        print_error("warning: %s", warnings.items[i]);
    if (sampled->sampling.synthetic)
        print_error("note: " SYNTHETIC_NOTE);
    strings_clear(&warnings);
}

static bool write_plan(FILE *file, const void *plan)
{
    return write_perf_data(file, plan);
}

static int export_samples(const struct export_plan *plan, const struct request *request)
{
    const struct logged_sampling *sampling = &plan->sampled->sampling;
    struct error error = {0};
    uint64_t samples = 0, records = 0;

    for (size_t i = 0; i < sampling->repeat_count; i++) {
        if (plan->chosen[sampling->repeats[i].logged.repeat.bench]) {
            samples += sampling->repeats[i].intact_samples;
            records += sampling->repeats[i].intact_records;
        }
    }
    print_warnings(plan, request);
    if (samples == 0) {
        print_error("%s: it has no samples to export; see what lbrlab check says of it", request->log);
        return EXIT_USAGE;
    }
    if (!output_save(request->output, &recording_kind, (struct output_contents){.write = write_plan, .source = plan},
                     &error)) {
        print_error("%s", error.message);
        return EXIT_BROKEN;
    }
    print_safely(stdout, request->output);
    printf(": %lu samples, %lu records\n", samples, records);
    return EXIT_SUCCESS;
}

int export_command(int argc, char **argv)
{
    struct request request = {.output = "perf.data"};
    struct elf_file *files[MAX_BENCHES] = {0};
    struct sampled_run sampled = {0};
    struct export_plan plan = {.sampled = &sampled};
    const bool is_ready = parse_request(&request, argc, argv) && read_log(&sampled, &request) &&
                          choose_benches(&plan, files, &request.elf_paths);
    const int status = is_ready ? export_samples(&plan, &request) : request.line.status;

    for (size_t i = 0; i < MAX_BENCHES; i++)
        elf_file_close(files[i]);
    sampling_clear(&sampled.sampling);
    strings_clear(&request.elf_paths);
    command_line_clear(&request.line);
    return status;
}
