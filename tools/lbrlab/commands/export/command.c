#include "tools/lbrlab/commands/export/command.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "tools/lbrlab/commands/export/output.h"
#include "tools/lbrlab/common/messages.h"

static const char usage[] = "Usage: lbrlab export LOG [--elf FILE]... [--run N] [-o FILE]\n"
                            "Writes the samples of a log as a perf.data file. A LOG of - is standard input.\n\n"
                            "  --elf FILE         the benchmark that was sampled, known by its build id.\n"
                            "                     Of several benchmarks, those named are exported\n"
                            "  --run N            which run of the log (default: the last that sampled)\n"
                            "  -o, --output FILE  where to write (default: perf.data)\n\n"
                            "The exit status is 0, even if the log has lost samples; 2 for a bad\n"
                            "argument or input; and 3 if the file cannot be written.\n";

struct request {
    const char *log, *output;
    const char *elf_paths[MAX_BENCHES];
    size_t elf_count;
    uint32_t run;
    bool help;
};

static bool parse_run(struct request *request, const char *text)
{
    char *end;
    const long number = strtol(text, &end, 10);

    if (*end != '\0' || number < 1 || number > LOG_MAX_RUNS) {
        print_error("--run takes a number from 1 to %d, not '%s'", LOG_MAX_RUNS, text);
        return false;
    }
    request->run = (uint32_t)number;
    return true;
}

static bool take_option(struct request *request, int option, const char *word)
{
    switch (option) {
    case 'e':
        if (request->elf_count == MAX_BENCHES) {
            print_error("a run has at most %d benchmarks, so --elf can be given that often", MAX_BENCHES);
            return false;
        }
        request->elf_paths[request->elf_count++] = optarg;
        return true;
    case 'r':
        return parse_run(request, optarg);
    case 'o':
        request->output = optarg;
        return true;
    case 'h':
        request->help = true;
        return true;
    default:
        print_bad_option("export", option, word);
        return false;
    }
}

static bool parse_arguments(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"elf", required_argument, NULL, 'e'},
        {"run", required_argument, NULL, 'r'},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };

    for (int option; (option = getopt_long(argc, argv, ":ho:", options, NULL)) != -1;) {
        if (!take_option(request, option, argv[optind - 1]))
            return false;
    }
    if (!request->help && argc - optind != 1) {
        print_error("export needs one log, or - for standard input; see lbrlab export --help");
        return false;
    }
    request->log = argv[optind];
    return true;
}

static bool is_file(const char *path, const struct stat *file)
{
    struct stat other;

    return stat(path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool output_is_usable(const struct request *request)
{
    struct stat output;
    const bool exists = stat(request->output, &output) == 0;
    bool is_input = exists && is_file(text_equal(request->log, "-") ? "/dev/stdin" : request->log, &output);

    if (request->output[0] == '\0' || text_equal(request->output, "-") || (exists && !S_ISREG(output.st_mode))) {
        print_error("-o needs the name of a regular file, not '%s'", request->output);
        return false;
    }
    for (size_t i = 0; exists && i < request->elf_count; i++)
        is_input |= is_file(request->elf_paths[i], &output);
    if (is_input)
        print_error("%s is an input, and would be lost; choose another output", request->output);
    return !is_input && may_save_perf_data(request->output);
}

static void add_build_id(struct text *text, const uint8_t *build_id, size_t size)
{
    char digits[BUILD_ID_TEXT_SIZE];

    build_id_text(digits, build_id, size);
    text_add(text, "%s%s", size > 0 ? "build id " : "no build id", digits);
}

static void refuse_binary(const char *path, const struct binary *binary, const struct logged_sampling *sampling)
{
    char buffer[(MAX_BENCHES + 1) * TEXT_LINE_SIZE];
    struct text text = text_over(buffer, sizeof buffer);

    add_build_id(&text, binary->build_id, binary->build_id_size);
    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (!sampling->has_bench[i])
            continue;
        text_add(&text, "; the log's %s has ", sampling->benches[i].name);
        add_build_id(&text, sampling->benches[i].build_id, sampling->benches[i].build_id_size);
        if (binary->build_id_size == 0 && sampling->benches[i].build_id_size == 0)
            text_add(&text, " and another size");
    }
    print_error("%s is not the file that was sampled: it has %s", path, buffer);
}

/* One file may have been sampled under two names. Without build ids, its own name settles which it is. */
static bool assign_binary(struct export_plan *plan, const struct binary *binary)
{
    const struct logged_sampling *sampling = &plan->sampled->sampling;
    bool matches[MAX_BENCHES], named[MAX_BENCHES], any_match = false, any_named = false;

    for (size_t i = 0; i < MAX_BENCHES; i++) {
        matches[i] = sampling->has_bench[i] && binary_matches(binary, &sampling->benches[i]);
        named[i] = matches[i] && text_equal(basename(binary->path), basename(sampling->benches[i].name));
        any_match |= matches[i];
        any_named |= named[i];
    }
    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (any_named ? named[i] : matches[i])
            plan->binaries[i] = binary;
    }
    return any_match;
}

static bool choose_benches(struct export_plan *plan, struct binary *binaries, const struct request *request)
{
    const struct logged_sampling *sampling = &plan->sampled->sampling;

    for (size_t i = 0; i < request->elf_count; i++) {
        char cause[TEXT_LINE_SIZE];
        struct text error = text_over(cause, sizeof cause);

        if (!binary_read(&binaries[i], request->elf_paths[i], &error)) {
            print_error("%s: %s", request->elf_paths[i], cause);
            return false;
        }
        if (!assign_binary(plan, &binaries[i])) {
            refuse_binary(request->elf_paths[i], &binaries[i], sampling);
            return false;
        }
    }
    for (size_t i = 0; i < MAX_BENCHES; i++)
        plan->chosen[i] = request->elf_count > 0 ? plan->binaries[i] != NULL : sampling->has_bench[i];
    return true;
}

static void warn_of_bench(const struct export_plan *plan, const struct sample_bench *bench)
{
    const struct binary *binary = plan->binaries[bench->number];

    if (!plan->chosen[bench->number])
        print_error("note: %s is left out; another --elf would add it", bench->name);
    else if (binary == NULL)
        print_error("warning: without --elf, perf has the addresses of %s, but no symbols, code or source lines%s",
                    bench->name, bench->built_in ? "; make leaves the built-in benchmarks in build/bench/" : "");
    else if (binary->build_id_size == 0)
        print_error("warning: %s has no build id, so only its size shows that it is the file that was sampled",
                    binary->path);
    else if (!binary->has_debug_info)
        print_error("note: %s has no debug information, which source lines and llvm-profgen need", binary->path);
}

static void print_warnings(const struct export_plan *plan, const struct request *request)
{
    const struct sampled_run *sampled = plan->sampled;
    const struct logged_sampling *sampling = &sampled->sampling;
    char buffer[TEXT_LINE_SIZE];
    struct text losses = text_over(buffer, sizeof buffer);

    if (request->run == 0 && sampled->sampling_runs > 1)
        print_error("note: %u runs in the log sampled; this is the last, run %u, and --run picks another",
                    sampled->sampling_runs, sampled->run.number);
    for (size_t i = 0; i < MAX_BENCHES; i++) {
        if (sampling->has_bench[i])
            warn_of_bench(plan, &sampling->benches[i]);
    }
    if (sampling_add_losses(&losses, sampling))
        print_error("warning: %s", buffer);
    if (sampled->run.damage_count > sampled->run.loss_count)
        print_error("warning: the log is cut off or was changed; lbrlab check says where");
    else if (sampled->run.has_end && sampled->run.end.verdict != VERDICT_DONE)
        print_error("warning: the run ended in %s %s", verdict_name(sampled->run.end.verdict), sampled->run.end.reason);
    if (sampling->synthetic)
        print_error("note: the log comes from the virtual LBR, so its mispredicts and cycles are synthetic");
}

static int export_samples(const struct export_plan *plan, const struct request *request)
{
    const struct logged_sampling *sampling = &plan->sampled->sampling;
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
    if (!save_perf_data(request->output, plan)) {
        print_error("cannot write %s: %s", request->output, strerror(errno));
        return verdict_exit_status(VERDICT_BROKEN);
    }
    print_safely(stdout, request->output);
    printf(": %lu samples, %lu records\n", samples, records);
    return EXIT_SUCCESS;
}

int export_command(int argc, char **argv)
{
    struct request request = {.output = "perf.data"};
    struct binary binaries[MAX_BENCHES] = {0};
    struct sampled_run sampled;
    struct export_plan plan = {.sampled = &sampled};
    char cause[2 * TEXT_LINE_SIZE];
    struct text error = text_over(cause, sizeof cause);
    int status = EXIT_USAGE;

    if (!parse_arguments(&request, argc, argv))
        return EXIT_USAGE;
    if (request.help) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }
    if (!output_is_usable(&request))
        return EXIT_USAGE;
    if (!sampled_run_read(&sampled, request.log, request.run, &error))
        print_error("%s: %s", request.log, cause);
    else if (choose_benches(&plan, binaries, &request))
        status = export_samples(&plan, &request);
    for (size_t i = 0; i < request.elf_count; i++)
        free(binaries[i].path);
    sampling_clear(&sampled.sampling);
    return status;
}
