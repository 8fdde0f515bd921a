#include "tools/lbrlab/commands/classify/command.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/commands/classify/handlers.h"
#include "tools/lbrlab/common/csv_values.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/score/branch_rows.h"

#define DECIMAL_DIGITS "0123456789"

static const char usage[] =
    "Usage: lbrlab classify [OPTION...] [FILE]\n"
    "Copies a table of branch records and adds a last column, class. Without FILE, or with -, reads standard input.\n"
    "\n"
    "The header names the columns, in any order and among others, with tabs, commas or semicolons between them:\n"
    "  from, to        addresses in hexadecimal, with or without 0x\n"
    "  bytes           the code at FROM, such as e80a000000 or e8 0a 00 00 00; empty or - if unreadable\n"
    "  mode            optional: 64 or 32\n"
    "  abort           optional: 1 for a TSX abort\n"
    "  hardware_type   optional: the Architectural LBR type, 0 to 15\n"
    "  handler         optional: the vector whose handler is at TO, any if it is not known, or - for none\n"
    "  events_only     optional: 0 if code may also jump to that handler\n"
    "\n"
    "  --policy exact|perf  weigh all the evidence (the default), or follow Linux's rules\n"
    "  --explain            add the columns detail and reason before class\n"
    "  --mode 64|32, --abort, --hardware-type N\n"
    "                       for rows that do not say\n"
    "  --handler ADDRESS[:VECTOR][:shared]\n"
    "                       an interrupt handler; shared if code may also jump to it. Repeat for each\n"
    "  --handlers FILE      a table of them, with the columns address, vector and events_only\n"
    "\n"
    "Exit status: 0, or 2 for bad usage or input. A bad row is named by its line and gets an empty class.\n";

struct request {
    const char *path;
    bool perf;
    bool explain;
    bool help;
    struct lbrlab_branch defaults;
    struct handler_list handlers;
};

/* The rows left unknown for one reason. */
struct unknowns {
    size_t count;
    size_t first_line;
};

static bool bad_value(const char *option, const char *value, const char *wanted)
{
    print_error("%s is '%s', not %s", option, value, wanted);
    return false;
}

static bool take_option(struct request *request, int option, const char *word)
{
    switch (option) {
    case 'p':
        request->perf = text_equal(optarg, "perf");
        return request->perf || text_equal(optarg, "exact") || bad_value("--policy", optarg, "exact or perf");
    case 'm':
        return parse_mode(optarg, &request->defaults.mode) || bad_value("--mode", optarg, "64 or 32");
    case 't':
        return parse_hardware_type(optarg, &request->defaults) || bad_value("--hardware-type", optarg, "0 to 15");
    case 'v':
        return handler_list_add_option(&request->handlers, optarg);
    case 'V':
        return handler_list_add_file(&request->handlers, optarg);
    case 'a':
        request->defaults.aborted = true;
        return true;
    case 'e':
        request->explain = true;
        return true;
    case 'h':
        request->help = true;
        return true;
    default:
        print_bad_option("classify", option, word);
        return false;
    }
}

static bool parse_request(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"policy", required_argument, NULL, 'p'},
        {"mode", required_argument, NULL, 'm'},
        {"hardware-type", required_argument, NULL, 't'},
        {"handler", required_argument, NULL, 'v'},
        {"handlers", required_argument, NULL, 'V'},
        {"abort", no_argument, NULL, 'a'},
        {"explain", no_argument, NULL, 'e'},
        {"help", no_argument, NULL, 'h'},
        {NULL, 0, NULL, 0},
    };

    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;)
        if (!take_option(request, option, argv[optind - 1]))
            return false;
    if (argc - optind > 1) {
        print_error("classify takes one table, not %d; cat joins tables that have the same header", argc - optind);
        return false;
    }
    request->path = optind < argc ? argv[optind] : "-";
    handler_list_sort(&request->handlers);
    return true;
}

static struct lbrlab_result classify_row(const struct request *request, const struct branch_columns *columns,
                                         const struct branch_row *row)
{
    if (request->perf)
        return lbrlab_classify_perf(&row->branch);
    if (row->handler_count)
        return lbrlab_classify_exact(&row->branch, row->handlers, row->handler_count);
    if (request->handlers.count || columns->handler == NO_COLUMN)
        return lbrlab_classify_exact_sorted(&row->branch, request->handlers.handlers, request->handlers.count);

    /* The row says that TO is no handler, which is more than an empty table would say. */
    const struct lbrlab_handler elsewhere = {.address = ~row->branch.to};

    return lbrlab_classify_exact(&row->branch, &elsewhere, 1);
}

static void write_row(const struct request *request, const struct table *table, const char *detail, const char *reason,
                      const char *class_name)
{
    const char *const cells[] = {detail, reason, class_name};
    const size_t skipped = request->explain ? 0 : 2;

    table_write_extended(table, stdout, cells + skipped, COUNT_OF(cells) - skipped);
}

static void write_result(const struct request *request, const struct table *table, const struct lbrlab_result *result)
{
    const char *detail = result->dropped ? "dropped" : result->far ? "far" : result->zero_length ? "zero-length" : "-";
    char vector[sizeof "vector 255"];

    if (result->has_vector) {
        text_set(vector, sizeof vector, "vector %u", result->vector);
        detail = vector;
    }
    write_row(request, table, detail, lbrlab_reason_text(result->reason), lbrlab_class_name(result->branch_class));
}

static void report_unknowns(const struct table *table, const struct unknowns unknowns[LBRLAB_REASON_LIMIT])
{
    for (enum lbrlab_reason reason = 0; reason < LBRLAB_REASON_LIMIT; reason++) {
        const struct unknowns *rows = &unknowns[reason];

        if (rows->count == 1)
            print_error("%s: line %zu is unknown: %s", table->name, rows->first_line, lbrlab_reason_text(reason));
        else if (rows->count)
            print_error("%s: line %zu and %zu more are unknown: %s", table->name, rows->first_line, rows->count - 1,
                        lbrlab_reason_text(reason));
    }
}

/* Decimal digits are good hexadecimal too, so such a table would quietly turn every direct branch into an interrupt. */
static bool fits_in_decimal(const struct table *table, const struct branch_columns *columns,
                            const struct lbrlab_branch *branch)
{
    const char *from = table_cell(table, columns->from);
    const char *to = table_cell(table, columns->to);

    if (from[strspn(from, DECIMAL_DIGITS)] || to[strspn(to, DECIMAL_DIGITS)])
        return false;
    return lbrlab_decode(branch->bytes, branch->size, strtoull(from, NULL, 10), branch->mode).target ==
           strtoull(to, NULL, 10);
}

static void classify_table(const struct request *request, struct table *table, const struct branch_columns *columns)
{
    struct unknowns unknowns[LBRLAB_REASON_LIMIT] = {{0}};
    struct branch_row row;
    size_t decimal_line = 0;

    fputs(table->preamble, stdout);
    for (enum table_item item = TABLE_HEADER; item != TABLE_END && !ferror(stdout); item = table_next(table)) {
        if (item == TABLE_REMARK) {
            printf("%s%s", table->text, table->line_end);
        } else if (item == TABLE_HEADER) {
            write_row(request, table, "detail", "reason", "class");
        } else if (!read_branch_row(table, columns, &request->defaults, &row)) {
            write_row(request, table, "", "", "");
        } else {
            const struct lbrlab_result result = classify_row(request, columns, &row);

            write_result(request, table, &result);
            if (result.branch_class == LBRLAB_UNKNOWN && unknowns[result.reason].count++ == 0)
                unknowns[result.reason].first_line = table->line;
            if (!decimal_line && result.reason == LBRLAB_REASON_TARGET_DIFFERS &&
                fits_in_decimal(table, columns, &row.branch))
                decimal_line = table->line;
        }
    }
    if (decimal_line)
        print_error("%s: line %zu: warning: from and to look decimal, but are read as hexadecimal, which makes direct "
                    "branches irq",
                    table->name, decimal_line);
    if (!request->explain)
        report_unknowns(table, unknowns);
}

static bool classify_file(const struct request *request)
{
    struct table *table = table_open(request->path, branch_headings);
    struct branch_columns columns;

    if (!table)
        return false;
    if (find_branch_columns(table, &columns))
        classify_table(request, table, &columns);
    return table_close(table);
}

int classify_command(int argc, char **argv)
{
    struct request request = {.perf = false};
    bool succeeded = parse_request(&request, argc, argv);

    if (succeeded && request.help)
        fputs(usage, stdout);
    else if (succeeded)
        succeeded = classify_file(&request);
    free(request.handlers.handlers);
    return succeeded ? EXIT_SUCCESS : EXIT_USAGE;
}
