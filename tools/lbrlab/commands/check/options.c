#include "tools/lbrlab/commands/check/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/messages.h"

enum { LONGEST_TIMEOUT = 1000000 };

static const char usage[] =
    "Usage: lbrlab check [OPTION]... LOG...\n"
    "Judges logs again, from their raw evidence alone. After several, a table shows where they differ.\n"
    "A LOG of - is standard input, which may be a live console.\n\n"
    "  --brief         list only the cases that failed or broke\n"
    "  --json          print one JSON document\n"
    "  --junit         print JUnit XML\n"
    "  --html FILE     also write a page with every stack beside its ground truth\n"
    "  --baseline OLD  fail for what is worse than in the log OLD: a case that newly fails,\n"
    "                  skips or is missing, or a changed depth or format\n"
    "  --xfail FILE    do not count the failures of the cases in FILE, a name, prefix/ or pattern a line\n"
    "  --timeout S     stop reading standard input at its verdict, and wait at most S seconds for it\n\n"
    "The exit status is that of the worst verdict. From best to worst:\n"
    "0 PASS or DONE, 4 SKIP, 1 FAIL, 3 BROKEN, 2 USAGE or a file that is no log.\n";

static bool take_format(struct check_options *options, const struct format *format)
{
    if (options->format != &text_format && options->format != format) {
        print_error("choose one of --brief, --json and --junit");
        return false;
    }
    options->format = format;
    return true;
}

static bool take_path(const char **path, const char *option, const char *value)
{
    if (value[0] == '\0')
        print_error("%s needs the name of a file", option);
    else if (*path != NULL)
        print_error("%s can be given only once", option);
    else
        *path = value;
    return *path == value;
}

static bool take_timeout(struct check_options *options, const char *value)
{
    const unsigned long seconds = value[strspn(value, "0123456789")] == '\0' ? strtoul(value, NULL, 10) : 0;

    if (seconds == 0 || seconds > LONGEST_TIMEOUT) {
        print_error("--timeout needs a whole number of seconds from 1 to %d", LONGEST_TIMEOUT);
        return false;
    }
    options->timeout = (uint32_t)seconds;
    return true;
}

static bool take_option(struct check_options *options, int option, const char *value, const char *word)
{
    switch (option) {
    case 'b':
        return take_format(options, &brief_format);
    case 'j':
        return take_format(options, &json_format);
    case 'u':
        return take_format(options, &junit_format);
    case 'p':
        return take_path(&options->page_path, "--html", value);
    case 'o':
        return take_path(&options->baseline_path, "--baseline", value);
    case 'x':
        return take_path(&options->xfail_path, "--xfail", value);
    case 't':
        return take_timeout(options, value);
    default:
        print_bad_option("check", option, word);
        return false;
    }
}

static bool logs_are_usable(const struct check_options *options)
{
    int consoles = 0;

    for (int i = 0; i < options->log_count; i++)
        consoles += text_equal(options->logs[i], "-");
    if (options->log_count == 0)
        print_error("check needs a log, or - for standard input; see lbrlab check --help");
    else if (consoles + (options->baseline_path != NULL && text_equal(options->baseline_path, "-")) > 1)
        print_error("standard input can be read only once");
    else if (options->timeout != 0 && consoles == 0)
        print_error("--timeout is for a console on standard input, as in: lbrlab check --timeout 60 - </dev/ttyUSB0");
    else
        return true;
    return false;
}

bool check_options_parse(struct check_options *options, int argc, char **argv, int *status)
{
    static const struct option known[] = {
        {"brief", no_argument, NULL, 'b'},
        {"json", no_argument, NULL, 'j'},
        {"junit", no_argument, NULL, 'u'},
        {"html", required_argument, NULL, 'p'},
        {"baseline", required_argument, NULL, 'o'},
        {"xfail", required_argument, NULL, 'x'},
        {"timeout", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };

    *options = (struct check_options){.format = &text_format};
    *status = EXIT_USAGE;
    optind = 0; /* `report` hands check logs over after reading its own options */
    opterr = 0;
    for (int option; (option = getopt_long(argc, argv, ":h", known, NULL)) != -1;) {
        if (option == 'h') {
            fputs(usage, stdout);
            *status = EXIT_SUCCESS;
            return false;
        }
        /* A value that is missing is refused like an empty one. */
        if (!take_option(options, option == ':' ? optopt : option, option == ':' ? "" : optarg, argv[optind - 1]))
            return false;
    }
    options->logs = argv + optind;
    options->log_count = argc - optind;
    if (options->page_path != NULL && options->format == &text_format)
        options->format = &brief_format;
    return logs_are_usable(options);
}
