#include "tools/lbrlab/commands/accuracy/command.h"

#include <getopt.h>
#include <stdlib.h>

#include "lib/verdict.h"
#include "tools/lbrlab/commands/accuracy/outside.h"
#include "tools/lbrlab/commands/accuracy/report.h"
#include "tools/lbrlab/common/messages.h"

static const char usage[] =
    "Usage: lbrlab accuracy [OPTION...] LOG...\n"
    "Scores exact, perf and the hardware's own types against the ground truth in logs. Prints a confusion matrix for\n"
    "each, with precision and recall, and every miss. A LOG of - is standard input.\n"
    "\n"
    "  --json                the same as JSON\n"
    "  --dataset             write the labelled records instead, as a table for lbrlab classify\n"
    "  --classifier COMMAND  also score a shell command. It reads that table, less case, label and truth, on standard\n"
    "                        input, and writes it back with a column class\n"
    "  --answers FILE        also score such output, saved earlier\n"
    "  --name NAME           what the report calls either\n"
    "\n"
    "An answer is a class, a PERF_BR name or number, or dropped. Rows are matched by their id, or without that column\n"
    "by their order.\n"
    "\n"
    "Exit status: 0 whatever the scores, 2 for bad usage, input or answers, 3 if a log is damaged.\n";

struct request {
    bool json, dataset, help;
    const char *command;
    const char *answers;
    const char *name;
};

static bool refuse(const char *problem)
{
    print_error("%s; see lbrlab accuracy --help", problem);
    return false;
}

static bool take_option(struct request *request, int option, const char *word)
{
    switch (option) {
    case 'j':
        request->json = true;
        return true;
    case 'd':
        request->dataset = true;
        return true;
    case 'h':
        request->help = true;
        return true;
    case 'n':
        request->name = optarg;
        return true;
    case 'c':
    case 'a':
        if (request->command || request->answers)
            return refuse("give one --classifier or --answers at a time");
        *(option == 'c' ? &request->command : &request->answers) = optarg;
        return true;
    default:
        print_bad_option("accuracy", option, word);
        return false;
    }
}

static bool parse_request(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},
        {"dataset", no_argument, NULL, 'd'},
        {"classifier", required_argument, NULL, 'c'},
        {"answers", required_argument, NULL, 'a'},
        {"name", required_argument, NULL, 'n'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };

    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;)
        if (!take_option(request, option, argv[optind - 1]))
            return false;
    if (request->dataset && (request->json || request->command || request->answers))
        return refuse("--dataset writes a table and scores nothing, so it takes no other option");
    return request->help || optind < argc || refuse("name at least one log");
}

static bool score_and_report(const struct request *request, struct dataset *dataset)
{
    const char *outside = request->command ? request->command : request->answers;
    const char *const names[CLASSIFIER_COUNT] = {"exact", "perf", "hardware", request->name ? request->name : outside};
    const size_t count = outside ? CLASSIFIER_COUNT : CLASSIFIER_OUTSIDE;
    struct score scores[CLASSIFIER_COUNT];

    if ((request->command && !ask_command(dataset, request->command)) ||
        (request->answers && !read_answers_file(dataset, request->answers)))
        return false;
    for (enum classifier classifier = 0; classifier < count; classifier++)
        scores[classifier] = score_classifier(dataset, classifier, names[classifier]);
    (request->json ? report_as_json : report_as_text)(dataset, scores, count);
    return true;
}

static int run(const struct request *request, struct dataset *dataset, int log_count, char **logs)
{
    for (int i = 0; i < log_count; i++)
        if (!dataset_add_log(dataset, logs[i]))
            return EXIT_USAGE;
    if (dataset->count && request->dataset)
        dataset_write(dataset, true, stdout);
    else if (dataset->count && !score_and_report(request, dataset))
        return EXIT_USAGE;
    if (dataset->damaged)
        return verdict_exit_status(VERDICT_BROKEN);
    return dataset->count ? EXIT_SUCCESS : EXIT_USAGE;
}

int accuracy_command(int argc, char **argv)
{
    struct request request = {.json = false};
    struct dataset dataset = {.entries = NULL};

    if (!parse_request(&request, argc, argv))
        return EXIT_USAGE;
    if (request.help) {
        fputs(usage, stdout);
        return EXIT_SUCCESS;
    }

    const int status = run(&request, &dataset, argc - optind, argv + optind);

    free(dataset.entries);
    return status;
}
