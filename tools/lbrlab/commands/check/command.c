#include "tools/lbrlab/commands/check/formats.h"
#include "tools/lbrlab/commands/commands.h"
#include "tools/lbrlab/commands/shared/check_logs.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/common/options.h"
#include "tools/lbrlab/html/page.h"
#include "tools/lbrlab/judge/xfail.h"

enum { LONGEST_TIMEOUT = 1000000 };

struct request {
    struct command_line line;
    bool brief, json, junit, plain;
    const char *baseline_path, *xfail_path;
    struct check_plan plan;
};

static bool parse_request(struct request *request, int argc, char **argv)
{
    const struct command_option options[] = {
        FLAG_OPTION("brief", &request->brief, "list only the cases that failed or broke",
                    .excludes = WORDS("json", "junit", "plain")),
        FLAG_OPTION("json", &request->json, "print one JSON document", .excludes = WORDS("junit", "plain")),
        FLAG_OPTION("junit", &request->junit, "print JUnit XML", .excludes = WORDS("plain")),
        FLAG_OPTION("plain", &request->plain,
                    "sum each run up for a shell script, in lines of a key, a space and a value"),
        OUTPUT_OPTION("html", &request->plan.page_path, &page_kind,
                      "also write a page with every stack beside its ground truth", .only_once = true),
        INPUT_OPTION("baseline", "OLD", &request->baseline_path,
                     "fail for what is worse than in the log OLD: a case that newly fails, skips or is missing, or a "
                     "changed depth or format",
                     .only_once = true),
        INPUT_OPTION("xfail", "FILE", &request->xfail_path,
                     "do not count the failures of the cases in FILE, a name, prefix/ or pattern a line",
                     .only_once = true),
        NUMBER_OPTION("timeout", "S", &request->plan.timeout, 1, LONGEST_TIMEOUT,
                      "stop reading standard input at its verdict, and wait at most S seconds for it"),
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "Usage: lbrlab check [OPTION]... LOG...\n"
                 "Judges logs again, from their raw evidence alone. After several, a table shows\n"
                 "where they differ. A LOG of - is standard input, which may be a live console.\n",
        .options = options,
        .epilogue = "The exit status is that of the worst verdict. From best to worst:\n"
                    "0 PASS or DONE, 4 SKIP, 1 FAIL, 3 BROKEN, 2 USAGE or a file that is no log.\n",
    };

    return command_line_parse(&request->line, &syntax, argc, argv);
}

static const struct check_format *choose_format(const struct request *request)
{
    if (request->json)
        return &json_format;
    if (request->junit)
        return &junit_format;
    if (request->plain)
        return &plain_format;
    return request->brief || request->plan.page_path != NULL ? &brief_format : &text_format;
}

static bool check_operands(const struct request *request)
{
    const struct strings *logs = &request->line.operands;
    int consoles = 0;

    for (size_t i = 0; i < logs->count; i++)
        consoles += text_equal(logs->items[i], "-");
    if (logs->count == 0)
        print_error("check needs a log, or - for standard input; see lbrlab check --help");
    else if (consoles + (request->baseline_path != NULL && text_equal(request->baseline_path, "-")) > 1)
        print_error("standard input can be read only once");
    else if (request->plan.timeout != 0 && consoles == 0)
        print_error("--timeout is for a console on standard input, as in: lbrlab check --timeout 60 - </dev/ttyUSB0");
    else
        return true;
    return false;
}

static bool read_gate(struct gate *gate, const struct request *request)
{
    struct error error = {0};

    if (request->baseline_path != NULL && !gate_read_baseline(gate, request->baseline_path, &error))
        print_error("--baseline %s: %s", request->baseline_path, error.message);
    else if (request->xfail_path != NULL && !xfail_read(&gate->known_failures, request->xfail_path, &error))
        print_error("--xfail %s: %s", request->xfail_path, error.message);
    else
        return true;
    return false;
}

int check_command(int argc, char **argv)
{
    struct gate gate = {0};
    struct request request = {.plan.gate = &gate};
    const bool is_ready = parse_request(&request, argc, argv) && check_operands(&request) && read_gate(&gate, &request);

    request.plan.format = choose_format(&request);

    const int status = is_ready ? check_logs(&request.plan, &request.line.operands) : request.line.status;

    gate_clear(&gate);
    command_line_clear(&request.line);
    return status;
}
