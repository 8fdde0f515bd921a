/* lbrlab, the host command: finds the subcommand, and makes sure that its output arrived. */
#include <locale.h>
#include <malloc.h>
#include <stdlib.h>

#include "tools/lbrlab/commands/commands.h"
#include "tools/lbrlab/terminal/messages.h"

static const struct subcommand {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
} subcommands[] = {
    {.name = "check", .run = check_command, .summary = "judge logs again, from their raw evidence"},
    {.name = "classify", .run = classify_command, .summary = "name the branch in each row of a table"},
    {.name = "accuracy", .run = accuracy_command, .summary = "show the confusion matrices of logs"},
    {.name = "report", .run = report_command, .summary = "show the hot branches and blocks of a log or perf.data"},
    {.name = "annotate", .run = annotate_command, .summary = "show the hot code, and where control joined and left it"},
    {.name = "history",
     .run = history_command,
     .summary = "show the branches that led to the hot places, or a call tree"},
    {.name = "diff", .run = diff_command, .summary = "compare two versions of the code"},
    {.name = "script", .run = script_command, .summary = "print each sample, as perf script -F ip,brstack does"},
    {.name = "export", .run = export_command, .summary = "write the samples of a log as a perf.data file"},
    {.name = "events", .run = events_command, .summary = "list the events to sample on, or check event files"},
};

static void print_usage(FILE *stream)
{
    fputs("Usage: lbrlab COMMAND [ARGUMENT...]\n"
          "Works with Intel Last Branch Records and the logs of lbrlab.efi.\n\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(subcommands); i++)
        fprintf(stream, "  %-10s %s\n", subcommands[i].name, subcommands[i].summary);
    fputs("\n"
          "  --help     show this, or after a command, its arguments\n"
          "  --version  show the version\n",
          stream);
}

static int dispatch(int argc, char **argv)
{
    if (argc == 0) {
        print_usage(stderr);
        return EXIT_USAGE;
    }
    if (text_equal(argv[0], "--help") || text_equal(argv[0], "-h") || text_equal(argv[0], "help")) {
        print_usage(stdout);
        return EXIT_SUCCESS;
    }
    if (text_equal(argv[0], "--version")) {
        puts("lbrlab " LBRLAB_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COUNT_OF(subcommands); i++) {
        if (text_equal(argv[0], subcommands[i].name))
            return subcommands[i].run(argc, argv);
    }
    die(EXIT_USAGE, "there is no %s '%s'; see lbrlab --help", argv[0][0] == '-' ? "option" : "command", argv[0]);
}

int main(int argc, char **argv)
{
    /* Text is UTF-8 whatever the user's locale, as JSON and XML need. Without this locale it is ASCII. */
    setlocale(LC_CTYPE, "C.UTF-8");
    /* Tables that have been outgrown go back to the system. Left to itself, glibc raises this limit and keeps them. */
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    end_command(dispatch(argc > 0 ? argc - 1 : 0, argv + 1));
}
