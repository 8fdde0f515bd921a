#include "qemu/host/options.h"

#include "qemu/host/log_file.h"
#include "qemu/host/status.h"
#include "qemu/model/model.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NOT_GIVEN    UINT64_MAX
#define FIELD(field) offsetof(struct options, field)

enum {
    DEFAULT_IDLE = 300,
    MOST_MEMORY_MIB = 1 << 16,
    LONGEST_TIMEOUT = 1000000,
    /* getopt_long() gives a row's index as a value from here on, clear of the letters. */
    FIRST_ROW_VALUE = 256,
    HELP_COLUMN = 22,
};

/* What an option's value is, and so the type of its field. */
enum kind {
    KIND_FLAG,   /* bool */
    KIND_NUMBER, /* uint64_t, up to `most` */
    KIND_TEXT,   /* const char *, of 1 to `most` bytes if that is given */
    KIND_TEXTS,  /* struct words */
    KIND_CPU,    /* const char *: a name from `list`, or NULL for none */
    KIND_NAMES,  /* struct words, each from `list` */
    KIND_ACCEL,  /* bool: whether it is kvm */
    KIND_LOG,    /* open_log() has seen to it */
    /* These print something and exit. */
    KIND_LIST,
    KIND_HELP,
    KIND_VERSION,
};

static const struct row {
    const char *name;
    const char *value; /* as --help calls it; NULL if it takes none */
    enum kind kind;
    size_t field;
    uint64_t most;
    enum model_list list;
    bool needs_model; /* so --accel kvm refuses it */
    bool names_input; /* or may; --log must not replace that file */
    const char *help;
} rows[] = {
    // clang-format off
    {.name = "cpu", .value = "NAME", .kind = KIND_CPU, .field = FIELD(cpu), .list = MODEL_CPUS, .needs_model = true,
     .help = "the CPU to imitate (haswell); none is plain QEMU"},
    {.name = "accel", .value = "kvm", .kind = KIND_ACCEL, .field = FIELD(kvm),
     .help = "use the host's own LBR through KVM, with no model (tcg)"},
    {.name = "fault", .value = "NAME", .kind = KIND_NAMES, .field = FIELD(faults), .list = MODEL_FAULTS,
     .needs_model = true, .help = "give it a bug that a test suite should catch"},
    {.name = "quirk", .value = "NAME", .kind = KIND_NAMES, .field = FIELD(quirks), .list = MODEL_QUIRKS,
     .needs_model = true, .help = "give it behaviour that a test suite should put up with"},
    {.name = "seed", .value = "N", .kind = KIND_NUMBER, .field = FIELD(seed), .most = UINT64_MAX, .needs_model = true,
     .help = "vary skid, delays and disturbances (1)"},
    {.name = "file", .value = "FILE", .kind = KIND_TEXTS, .field = FIELD(files), .names_input = true,
     .help = "put FILE beside the image"},
    {.name = "initrd", .value = "FILE", .kind = KIND_TEXT, .field = FIELD(initrd), .names_input = true,
     .help = "the kernel's initial RAM disk, or multiboot module"},
    {.name = "memory", .value = "MIB", .kind = KIND_NUMBER, .field = FIELD(memory_mib), .most = MOST_MEMORY_MIB,
     .help = "the RAM that is free for the guest (256)"},
    {.name = "pass", .value = "TEXT", .kind = KIND_TEXT, .field = FIELD(pass), .most = LONGEST_PASS_TEXT,
     .help = "end with status 0 once the guest has printed TEXT"},
    {.name = "strict", .kind = KIND_FLAG, .field = FIELD(strict), .needs_model = true,
     .help = "fail if the model faults or does not know an MSR access"},
    {.name = "log", .value = "FILE", .kind = KIND_LOG,
     .help = "also write the serial output to FILE; the last one\nbecomes FILE.old"},
    {.name = "idle", .value = "S", .kind = KIND_NUMBER, .field = FIELD(idle), .most = LONGEST_TIMEOUT,
     .help = "give up after S seconds of silence that the guest did not\nannounce (300, unless there is a --timeout)"},
    {.name = "timeout", .value = "S", .kind = KIND_NUMBER, .field = FIELD(timeout), .most = LONGEST_TIMEOUT,
     .help = "give up after S seconds in all; 0 waits for ever"},
    {.name = "stats", .kind = KIND_FLAG, .field = FIELD(stats), .needs_model = true,
     .help = "end with the most MSR accesses and instructions that a\nPMI took, and how many the plugin traced"},
    {.name = "step-all", .kind = KIND_FLAG, .field = FIELD(step_all), .needs_model = true,
     .help = "step QEMU through all that is recorded; much slower"},
    {.name = "qemu", .value = "PATH", .kind = KIND_TEXT, .field = FIELD(qemu), .names_input = true,
     .help = "the QEMU to run (qemu-system-x86_64)"},
    {.name = "qemu-arg", .value = "ARG", .kind = KIND_TEXTS, .field = FIELD(qemu_arguments), .names_input = true,
     .help = "add ARG to its command line"},
    {.name = "firmware", .value = "FILE", .kind = KIND_TEXT, .field = FIELD(firmware), .names_input = true,
     .help = "the UEFI firmware (OVMF)"},
    {.name = "list-cpus", .kind = KIND_LIST, .list = MODEL_CPUS, .help = "list the names for --cpu"},
    {.name = "list-generations", .kind = KIND_LIST, .list = MODEL_GENERATIONS,
     .help = "list those of them that are one real Intel core each"},
    {.name = "list-faults", .kind = KIND_LIST, .list = MODEL_FAULTS,
     .help = "list the faults, each with a CPU that shows it"},
    {.name = "list-quirks", .kind = KIND_LIST, .list = MODEL_QUIRKS, .help = "list the quirks likewise"},
    {.name = "help", .kind = KIND_HELP, .help = "print this"},
    {.name = "version", .kind = KIND_VERSION, .help = "print the version"},
    // clang-format on
};

enum { ROW_COUNT = sizeof rows / sizeof rows[0] };

static const char introduction[] = "Usage: lbrlab-qemu [OPTION]... [IMAGE] [ARG...]\n"
                                   "Run a guest under QEMU on a CPU with a virtual LBR. IMAGE is a UEFI application\n"
                                   "(lbrlab.efi unless given), a Linux bzImage or a multiboot ELF. The ARGs are its\n"
                                   "load options, after its name, or the kernel's command line.\n";

static const char conclusion[] = "The guest's serial output goes to standard output. The run ends at a line that\n"
                                 "starts with \"# lbrlab: \" and a verdict, which gives the exit status:\n"
                                 "0 PASS or DONE, 1 FAIL, 2 USAGE, 3 BROKEN or no verdict, 4 SKIP.\n";

static _Noreturn void exit_after_printing(void)
{
    if (fflush(stdout) != 0 || ferror(stdout))
        refuse("cannot write to standard output: %s", strerror(errno));
    exit(STATUS_PASS);
}

static _Noreturn void print_list(enum model_list list)
{
    struct model_listing listing;

    for (size_t index = 0; model_list(list, index, &listing); index++)
        if (listing.cpu != NULL)
            printf("%-31s %-13s %s\n", listing.name, listing.cpu, listing.description);
        else
            printf("%-16s %s\n", listing.name, listing.description);
    exit_after_printing();
}

static _Noreturn void print_help(void)
{
    puts(introduction);
    for (const struct row *row = rows; row < rows + ROW_COUNT; row++) {
        int column = printf("  --%s %s", row->name, row->value != NULL ? row->value : "");

        for (const char *line = row->help; *line != '\0'; line += *line == '\n') {
            const int length = (int)strcspn(line, "\n");

            printf("%*s%.*s\n", HELP_COLUMN - column, "", length, line);
            line += length;
            column = 0;
        }
    }
    printf("\nThese may be repeated:");
    for (const struct row *row = rows; row < rows + ROW_COUNT; row++)
        if (row->kind == KIND_TEXTS || row->kind == KIND_NAMES)
            printf(" --%s", row->name);
    printf("\n%s", conclusion);
    exit_after_printing();
}

static const char *listed_name(const struct row *row, const char *name)
{
    if (model_find(row->list, name) < 0)
        refuse("there is no %s '%s'; --list-%ss names them", row->name, name, row->name);
    return name;
}

static void append(const struct row *row, struct words *words, const char *word)
{
    if (words->count == MAX_REPEATS)
        refuse("--%s can be given at most %d times", row->name, MAX_REPEATS);
    words->word[words->count++] = word;
}

static uint64_t number(const struct row *row, const char *text)
{
    char *end = NULL;

    errno = 0;

    const uint64_t value = strtoull(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);

    if (!isdigit((unsigned char)text[0]) || *end != '\0' || errno != 0 || value > row->most)
        refuse("--%s needs a whole number from 0 to %" PRIu64 ", not '%s'", row->name, row->most, text);
    return value;
}

static const char *own_image(void)
{
    static const char *const places[] = {"lbrlab.efi", "../share/lbrlab/lbrlab.efi"};
    static char program[PATH_MAX];

    if (readlink("/proc/self/exe", program, sizeof program - 1) <= 0)
        refuse("cannot tell where this program is (%s); name the IMAGE", strerror(errno));

    const char *folder = dirname(program);

    for (size_t index = 0; index < sizeof places / sizeof places[0]; index++) {
        const char *path = formatted("%s/%s", folder, places[index]);

        if (access(path, F_OK) == 0)
            return path;
    }
    refuse("there is no lbrlab.efi in %s or in %s/../share/lbrlab; run 'make image', or name an IMAGE", folder, folder);
}

/* Whether the first word can only be meant for lbrlab.efi, so that IMAGE has been left out. */
static bool is_guest_argument(const char *word)
{
    static const char *const commands[] = {"check", "info", "list", "sample", "trace", "count"};

    if (access(word, F_OK) == 0)
        return false;
    for (size_t index = 0; index < sizeof commands / sizeof commands[0]; index++)
        if (strcmp(word, commands[index]) == 0)
            return true;
    return word[strspn(word, "abcdefghijklmnopqrstuvwxyz")] == '=';
}

static void take_option(struct options *options, const struct row *row, const char *value)
{
    void *field = (char *)options + row->field;

    switch (row->kind) {
    case KIND_FLAG:
        *(bool *)field = true;
        break;
    case KIND_NUMBER:
        *(uint64_t *)field = number(row, value);
        break;
    case KIND_TEXT:
        if (row->most != 0 && (*value == '\0' || strlen(value) > row->most))
            refuse("--%s needs a text of 1 to %" PRIu64 " bytes", row->name, row->most);
        *(const char **)field = value;
        break;
    case KIND_TEXTS:
        append(row, field, value);
        break;
    case KIND_CPU:
        *(const char **)field = strcmp(value, "none") == 0 ? NULL : listed_name(row, value);
        break;
    case KIND_NAMES:
        append(row, field, listed_name(row, value));
        break;
    case KIND_ACCEL:
        if (strcmp(value, "kvm") != 0 && strcmp(value, "tcg") != 0)
            refuse("--%s is kvm or tcg, not '%s'", row->name, value);
        *(bool *)field = strcmp(value, "kvm") == 0;
        break;
    case KIND_LOG:
        break;
    case KIND_LIST:
        print_list(row->list);
    case KIND_HELP:
        print_help();
    case KIND_VERSION:
        puts("lbrlab-qemu " LBRLAB_VERSION);
        exit_after_printing();
    }
}

/* One option as it was given. Its value is in optarg. */
struct given {
    const char *word;
    const struct row *row; /* NULL if it is unknown, or lacks its value */
    bool lacks_value;
};

/* False at the first word that is no option. Set optind to 0 to start again. */
static bool next_option(int count, char *arguments[], struct given *given)
{
    struct option known[ROW_COUNT + 1] = {0};

    for (int index = 0; index < ROW_COUNT; index++)
        known[index] = (struct option){.name = rows[index].name,
                                       .has_arg = rows[index].value != NULL ? required_argument : no_argument,
                                       .val = rows[index].kind == KIND_HELP ? 'h' : FIRST_ROW_VALUE + index};
    *given = (struct given){.word = arguments[optind > 0 ? optind : 1]};

    const int value = getopt_long(count, arguments, "+:h", known, NULL);

    given->lacks_value = value == ':';
    for (int index = 0; index < ROW_COUNT; index++)
        if (value == known[index].val)
            given->row = &rows[index];
    return value >= 0;
}

/* This comes before any other option can be refused, since a refused run must not leave an older log in place. */
static int open_log(int count, char *arguments[])
{
    const char **inputs = allocated(calloc((size_t)count + 2, sizeof *inputs));
    const char *path = NULL;
    size_t input_count = 0;
    bool only_prints = false;

    for (struct given given; next_option(count, arguments, &given);) {
        if (given.row == NULL)
            continue;
        only_prints |= given.row->kind >= KIND_LIST;
        if (given.row->kind == KIND_LOG)
            path = optarg;
        if (given.row->names_input)
            inputs[input_count++] = optarg;
    }
    inputs[input_count] = arguments[optind];

    const int log = path != NULL && !only_prints ? log_file_create(path, arguments[optind], inputs) : -1;

    free(inputs);
    optind = 0;
    return log;
}

/* A run has the limit on silence only if it is given no limit at all. */
static void choose_limits(struct options *options)
{
    if (options->idle == NOT_GIVEN)
        options->idle = options->timeout == NOT_GIVEN ? DEFAULT_IDLE : 0;
    if (options->timeout == NOT_GIVEN)
        options->timeout = 0;
}

void options_parse(struct options *options, int count, char *arguments[])
{
    const char *model_option = NULL;

    *options = (struct options){.cpu = "haswell",
                                .qemu = "qemu-system-x86_64",
                                .seed = 1,
                                .memory_mib = LEAST_MEMORY_MIB,
                                .idle = NOT_GIVEN,
                                .timeout = NOT_GIVEN};
    options->log = open_log(count, arguments);
    for (struct given given; next_option(count, arguments, &given);) {
        if (given.lacks_value)
            refuse("%s needs a value; see --help", given.word);
        if (given.row == NULL)
            refuse("unknown option '%s'; see --help", given.word);
        take_option(options, given.row, optarg);
        if (given.row->needs_model)
            model_option = given.word;
    }
    choose_limits(options);
    if (options->memory_mib < LEAST_MEMORY_MIB)
        refuse("--memory must be at least %d", LEAST_MEMORY_MIB);
    if (options->kvm && model_option != NULL)
        refuse("%s is for the virtual LBR; --accel kvm runs on the host's own CPU", model_option);
    if (options->kvm)
        options->cpu = NULL;
    if (options->cpu == NULL && options->faults.count + options->quirks.count > 0)
        refuse("--fault and --quirk need a virtual LBR, which --cpu none leaves out");
    for (size_t index = 0; index < options->faults.count; index++) {
        const char *fault = options->faults.word[index];
        const char *quirk = model_fault_as_quirk(options->cpu, fault);

        if (quirk != NULL)
            refuse("%s is no fault on %s, where no source forbids it; use --quirk %s", fault, options->cpu, quirk);
    }
    if (options->cpu == NULL && options->strict)
        refuse("--strict needs a virtual LBR");
    options->image = optind < count && !is_guest_argument(arguments[optind]) ? arguments[optind++] : own_image();
    options->guest_arguments = arguments + optind;
}
