#include "tools/lbrlab/commands/shared/view.h"

#include <errno.h>
#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/log/reader.h"

enum option_code {
    OPTION_ELF = 256,
    OPTION_SYMFS,
    OPTION_KALLSYMS,
    OPTION_BENCH,
    OPTION_RUN,
    OPTION_JSON,
    OPTION_RAW,
    OPTION_COLOUR,
    OPTION_SYMBOL,
    OPTION_HTML,
    OPTION_TOP,
    OPTION_OWN, /* the first of a view's own */
};

static const struct shared_option {
    struct option option;
    unsigned feature;
} shared_options[] = {
    {{"help", no_argument, NULL, 'h'}, 0},
    {{"elf", required_argument, NULL, OPTION_ELF}, 0},
    {{"symfs", required_argument, NULL, OPTION_SYMFS}, 0},
    {{"kallsyms", required_argument, NULL, OPTION_KALLSYMS}, 0},
    {{"bench", required_argument, NULL, OPTION_BENCH}, 0},
    {{"run", required_argument, NULL, OPTION_RUN}, 0},
    {{"json", no_argument, NULL, OPTION_JSON}, 0},
    {{"raw", no_argument, NULL, OPTION_RAW}, 0},
    {{"color", required_argument, NULL, OPTION_COLOUR}, 0},
    {{"symbol", required_argument, NULL, OPTION_SYMBOL}, VIEW_SYMBOL},
    {{"html", required_argument, NULL, OPTION_HTML}, VIEW_HTML},
    {{"top", required_argument, NULL, OPTION_TOP}, VIEW_TOP},
};

static const char shared_usage[] = "  --json           write JSON\n"
                                   "  --raw            keep empty entries, doubled records and impossible\n"
                                   "                   blocks, as perf does\n"
                                   "  --elf FILE       a binary that was sampled, or its debug file; repeatable\n"
                                   "  --symfs FOLDER   look for the recorded paths under this folder\n"
                                   "  --kallsyms FILE  a copy of the recorded kernel's /proc/kallsyms\n"
                                   "  --bench NAME     of a log: only this benchmark, by name or number\n"
                                   "  --run N          of a log: which run (default: the last that sampled)\n"
                                   "  --color WHEN     auto, always or never; auto honours NO_COLOR\n\n"
                                   "An INPUT is a perf.data with branch stacks or a sampling log; - is standard\n"
                                   "input. The exit status is 0, even if only part of it could be read, and 2\n"
                                   "for a bad argument or input.\n";

static bool parse_number(const char *option, const char *text, long least, long most, long *number)
{
    char *end;

    *number = strtol(text, &end, 10);
    if (end != text && *end == '\0' && *number >= least && *number <= most)
        return true;
    print_error("%s takes a number from %ld to %ld, not '%s'", option, least, most, text);
    return false;
}

static bool parse_colour(struct view_options *options, const char *word)
{
    const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

    options->colour = text_equal(word, "always");
    if (text_equal(word, "auto")) {
        options->colour = isatty(STDOUT_FILENO) && (refusal == NULL || refusal[0] == '\0') &&
                          (terminal == NULL || !text_equal(terminal, "dumb"));
    } else if (!options->colour && !text_equal(word, "never")) {
        print_error("--color takes auto, always or never, not '%s'", word);
        return false;
    }
    return true;
}

static bool check_path(const char *option, const char *path, bool wants_folder)
{
    struct stat status;

    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        print_error("%s %s: %s", option, path, strerror(errno));
    else if (wants_folder ? !S_ISDIR(status.st_mode) : !S_ISREG(status.st_mode))
        print_error("%s %s: it is not a %s", option, path, wants_folder ? "folder" : "regular file");
    else
        return true;
    return false;
}

static bool take_shared(struct view_options *options, enum option_code code)
{
    long number;

    switch (code) {
    case OPTION_ELF:
        if (options->elf_count == VIEW_MAX_ELF_FILES) {
            print_error("--elf can be given at most %d times; --symfs names a whole tree", VIEW_MAX_ELF_FILES);
            return false;
        }
        options->elf_paths[options->elf_count++] = optarg;
        return true;
    case OPTION_SYMFS:
        options->symfs = optarg;
        return check_path("--symfs", optarg, true);
    case OPTION_KALLSYMS:
        options->kallsyms = optarg;
        return check_path("--kallsyms", optarg, false);
    case OPTION_RUN:
        if (!parse_number("--run", optarg, 1, LOG_MAX_RUNS, &number))
            return false;
        options->run = (uint32_t)number;
        return true;
    case OPTION_TOP:
        if (!parse_number("--top", optarg, 0, INT32_MAX, &number))
            return false;
        options->top = number > 0 ? (size_t)number : SIZE_MAX;
        return true;
    case OPTION_COLOUR:
        return parse_colour(options, optarg);
    case OPTION_BENCH:
        options->bench = optarg;
        return true;
    case OPTION_SYMBOL:
        options->symbol = optarg;
        return true;
    case OPTION_HTML:
        options->html = optarg;
        return true;
    default:
        options->json |= code == OPTION_JSON;
        options->raw |= code == OPTION_RAW;
        return true;
    }
}

static bool take_option(struct view_options *options, const struct view_syntax *syntax, int code, char **argv)
{
    const char *word = argv[optind - 1];

    if (code < OPTION_ELF) {
        print_bad_option(argv[0], code, word);
        return false;
    }
    if (code < OPTION_OWN)
        return take_shared(options, (enum option_code)code);
    if (syntax->own[code - OPTION_OWN].flag != NULL)
        *syntax->own[code - OPTION_OWN].flag = true;
    else
        *syntax->own[code - OPTION_OWN].value = optarg;
    return true;
}

static void list_options(struct option *list, const struct view_syntax *syntax)
{
    for (size_t i = 0; i < COUNT_OF(shared_options); i++) {
        if ((shared_options[i].feature & ~syntax->features) == 0)
            *list++ = shared_options[i].option;
    }
    for (int i = 0; i < VIEW_MAX_OWN_OPTIONS && syntax->own[i].name != NULL; i++)
        *list++ = (struct option){syntax->own[i].name, syntax->own[i].flag != NULL ? no_argument : required_argument,
                                  NULL, OPTION_OWN + i};
}

bool view_parse(struct view_options *options, const struct view_syntax *syntax, int argc, char **argv, int *status)
{
    struct option list[COUNT_OF(shared_options) + VIEW_MAX_OWN_OPTIONS + 1] = {0};
    const int most_inputs = syntax->features & VIEW_TWO_INPUTS ? 2 : 1;

    *options = (struct view_options){0};
    *status = EXIT_USAGE;
    parse_colour(options, "auto");
    list_options(list, syntax);
    optind = 0;
    for (int code; (code = getopt_long(argc, argv, ":h", list, NULL)) != -1;) {
        if (code == 'h') {
            printf("%s%s", syntax->usage, shared_usage);
            *status = EXIT_SUCCESS;
            return false;
        }
        if (!take_option(options, syntax, code, argv))
            return false;
    }
    if (optind == argc || argc - optind > most_inputs) {
        print_error("%s needs %s; see lbrlab %s --help", argv[0],
                    most_inputs == 1 ? "one perf.data or log, or - for standard input" : "two inputs, or one log",
                    argv[0]);
        return false;
    }
    while (optind < argc)
        options->inputs[options->input_count++] = argv[optind++];
    /* A closed pipe ends the command at once and quietly, even if its parent ignores the signal. */
    signal(SIGPIPE, SIG_DFL);
    return true;
}
