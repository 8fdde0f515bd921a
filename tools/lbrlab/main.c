/* lbrlab, the host command: finds the subcommand, and makes sure that its output arrived. */
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "lib/verdict.h"
#include "tools/lbrlab/commands/accuracy/command.h"
#include "tools/lbrlab/commands/annotate/command.h"
#include "tools/lbrlab/commands/check/command.h"
#include "tools/lbrlab/commands/classify/command.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/commands/diff/command.h"
#include "tools/lbrlab/commands/events/command.h"
#include "tools/lbrlab/commands/export/command.h"
#include "tools/lbrlab/commands/history/command.h"
#include "tools/lbrlab/commands/report/command.h"
#include "tools/lbrlab/commands/script/command.h"

static const struct subcommand {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
} subcommands[] = {
    {"check", "judge logs again, from their raw evidence", check_command},
    {"classify", "name the branch in each row of a table", classify_command},
    {"accuracy", "show the confusion matrices of logs", accuracy_command},
    {"report", "show the hot branches and blocks of a log or perf.data", report_command},
    {"annotate", "show the hot code, and where control joined and left it", annotate_command},
    {"history", "show the branches that led to the hot places, or a call tree", history_command},
    {"diff", "compare two versions of the code", diff_command},
    {"script", "print each sample, as perf script -F ip,brstack does", script_command},
    {"export", "write the samples of a log as a perf.data file", export_command},
    {"events", "list the events to sample on, or check event files", events_command},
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
    print_error("there is no %s '%s'; see lbrlab --help", argv[0][0] == '-' ? "option" : "command", argv[0]);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    /* Text is UTF-8 whatever the user's locale, as JSON and XML need. Without this locale it is ASCII. */
    setlocale(LC_CTYPE, "C.UTF-8");

    const int status = dispatch(argc > 0 ? argc - 1 : 0, argv + 1);

    if (fflush(stdout) != 0 || ferror(stdout)) {
        if (errno != EPIPE)
            print_error("cannot write the output: %s", strerror(errno));
        return verdict_exit_status(VERDICT_BROKEN);
    }
    return status;
}
