#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/commands/annotate/print.h"
#include "tools/lbrlab/common/colour.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/common/numbers.h"

enum {
    FIGURE_SIZE = 32,
    SAMPLES_WIDTH = 7,
    COLUMNS_WIDTH = 64,
};

/* As in perf, a comment leaves out smaller shares. */
static const double least_percent = 0.1;

/* A line's numbers as text, each empty where it has none. */
struct figures {
    char samples[FIGURE_SIZE], cover[FIGURE_SIZE], joined[FIGURE_SIZE], left[FIGURE_SIZE], predicted[FIGURE_SIZE];
    char cycles[FIGURE_SIZE], ipc[FIGURE_SIZE];
};

static void set_percent(char figure[FIGURE_SIZE], uint64_t part, uint64_t whole, double least)
{
    if (percent_of(part, whole) > least)
        snprintf(figure, FIGURE_SIZE, "%.2f%%", percent_of(part, whole));
}

static struct figures figures_of(const struct listing *listing, const struct listing_line *line, double least)
{
    const struct coverage *coverage = &line->coverage;
    struct figures figures = {0};
    struct cycle_histogram cycles;

    set_percent(figures.samples, line->period, listing->routine->period, 0);
    set_percent(figures.cover, coverage->blocks, listing->most_blocks, 0);
    set_percent(figures.joined, coverage->entered, coverage->at_next_branch, least);
    set_percent(figures.left, coverage->taken, coverage->blocks, least);
    if (coverage->flagged > 0)
        snprintf(figures.predicted, FIGURE_SIZE, "%.2f%%", percent_of(coverage->predicted, coverage->flagged));
    if (coverage->cycles > 0)
        snprintf(figures.ipc, FIGURE_SIZE, "%.2f", ratio_of(coverage->instructions, coverage->cycles));
    line_cycles(&cycles, line, CYCLES_ALL);
    if (cycles.count > 0)
        snprintf(figures.cycles, FIGURE_SIZE, "%.1f%s", ratio_of(cycles.sum, cycles.count),
                 cycle_saturated_count(&cycles) > 0 ? "+" : "");
    return figures;
}

static void write_comment(char comment[TEXT_LINE_SIZE], const struct listing *listing, const struct listing_line *line,
                          const struct listing_format *format)
{
    const struct figures figures = figures_of(listing, line, least_percent);
    struct text text = text_over(comment, TEXT_LINE_SIZE);

    if (figures.joined[0] != '\0')
        text_add(&text, " +%s", figures.joined);
    if (figures.left[0] != '\0')
        text_add(&text, " -%s", figures.left);
    if (figures.left[0] != '\0' && figures.predicted[0] != '\0')
        text_add(&text, " (p:%s)", figures.predicted);
    if (!format->has_blocks && line->records > 0)
        text_add(&text, " taken:%lu", line->records);
    if (figures.cycles[0] != '\0')
        text_add(&text, " cycles:%s", figures.cycles);
    if (figures.ipc[0] != '\0')
        text_add(&text, " IPC:%s", figures.ipc);
}

static int comment_column(const struct listing *listing)
{
    int widest = 0;

    for (size_t i = 0; i < listing->count; i++) {
        const struct listing_line *line = &listing->lines[i];
        const int width = line->coverage.entered > 0 || line->records > 0 ? (int)display_width(line->assembly) : 0;

        widest = width > widest ? width : widest;
    }
    return widest;
}

static void print_source(const struct listing_line *line, int indent)
{
    printf("%*s", indent, "");
    print_safely(stdout, basename(line->source.file));
    printf(":%u", line->source.number);
    if (line->source_text != NULL && line->source_text[0] != '\0') {
        fputs("  ", stdout);
        print_safely(stdout, line->source_text);
    }
    putchar('\n');
}

static void print_code(const struct listing *listing, const struct listing_line *line, int address_width)
{
    static const enum colour address_colours[] = {
        [HEAT_COLD] = COLOUR_PLAIN, [HEAT_WARM] = COLOUR_MAGENTA, [HEAT_HOT] = COLOUR_RED};
    const enum heat heat = line_heat(listing, line);
    char address[FIGURE_SIZE];

    snprintf(address, sizeof address, "%*lx:", address_width, line->place.address);
    fputs("    ", stdout);
    print_in(address_colours[heat], address);
    fputs("  ", stdout);
    print_in(heat == HEAT_COLD ? COLOUR_PLAIN : COLOUR_BLUE, line->assembly);
}

static void print_routine_heading(const struct flow *flow, const struct listing *listing)
{
    const struct routine *routine = listing->routine;
    char *name = routine_name(routine);

    printf("\n%s in ", name);
    free(name);
    print_safely(stdout, object_name(routine->start.object));
    printf(": %.2f%% of samples, %.2f%% of records", percent_of(routine->period, flow->period),
           percent_of(routine->records, flow->records));
    if (listing->cycles > 0)
        printf(", IPC %.2f", ratio_of(listing->instructions, listing->cycles));
    putchar('\n');
    if (listing->stray_records > 0)
        printf("Records that start at no instruction: %lu. This may not be the binary that ran.\n",
               listing->stray_records);
}

void print_listing(const struct flow *flow, const struct listing *listing, const struct listing_format *format)
{
    const int address_width = snprintf(NULL, 0, "%4lx", listing->routine->start.address + listing->routine->size);
    const int column = comment_column(listing);

    print_routine_heading(flow, listing);
    if (format->columns)
        printf("%7s %7s %7s %7s %9s %9s %6s %5s%*s  %s\n", "Samples", "Cover", "Joined", "Left", "Predicted", "Records",
               "Cycles", "IPC", address_width + 5, "Address", "Code");
    for (size_t i = 0; i < listing->count; i++) {
        const struct listing_line *line = &listing->lines[i];
        const struct figures figures = figures_of(listing, line, 0);
        char records[FIGURE_SIZE] = "", comment[TEXT_LINE_SIZE] = "";

        if (line->opens_source)
            print_source(line, (format->columns ? COLUMNS_WIDTH : SAMPLES_WIDTH) + 2);
        if (line->records > 0)
            snprintf(records, sizeof records, "%lu", line->records);
        printf("%*s", SAMPLES_WIDTH, figures.samples);
        if (format->columns)
            printf(" %7s %7s %7s %9s %9s %6s %5s", figures.cover, figures.joined, figures.left, figures.predicted,
                   records, figures.cycles, figures.ipc);
        else
            write_comment(comment, listing, line, format);
        print_code(listing, line, address_width);
        if (comment[0] != '\0')
            printf("%*s  #%s", column - (int)display_width(line->assembly), "", comment);
        putchar('\n');
    }
    if (listing->cut)
        printf("The rest is not shown: it is not in the file, or past the limit of %d bytes.\n", LISTING_MAX_BYTES);
}

static void print_colour_legend(void)
{
    fputs("Against a function's most covered instruction, code is ", stdout);
    print_in(COLOUR_BLUE, "blue");
    fputs(" from 1%; an address is ", stdout);
    print_in(COLOUR_MAGENTA, "magenta");
    fputs(" from 1% and ", stdout);
    print_in(COLOUR_RED, "red");
    puts(" above 75%.");
}

void print_listing_legend(const struct flow *flow, const struct listing_format *format)
{
    static const struct {
        const char *comment, *column, *meaning;
        bool needs_blocks, needs_cycles;
    } entries[] = {
        {.comment = "left edge", .column = "Samples", .meaning = "share of the function's samples"},
        {.column = "Cover",
         .meaning = "blocks through here, against the function's most covered instruction",
         .needs_blocks = true},
        {.comment = "+N%",
         .column = "Joined",
         .meaning = "share of the flow at the next taken branch that joined here",
         .needs_blocks = true},
        {.comment = "-N%",
         .column = "Left",
         .meaning = "share of the flow here that left by this branch",
         .needs_blocks = true},
        {.comment = "(p:N%)",
         .column = "Predicted",
         .meaning = "how often that was predicted, of the times that it was taken",
         .needs_blocks = true},
        {.column = "Records", .meaning = "records of this branch"},
        {.comment = "cycles:N",
         .column = "Cycles",
         .meaning = "mean cycles since the record before; + if a count saturated",
         .needs_cycles = true},
        {.comment = "IPC:N",
         .column = "IPC",
         .meaning = "instructions a cycle in the blocks that end here",
         .needs_blocks = true,
         .needs_cycles = true},
    };

    for (size_t i = 0; i < COUNT_OF(entries); i++) {
        const char *name = format->columns ? entries[i].column : entries[i].comment;

        if (name != NULL && (format->has_blocks || !entries[i].needs_blocks) &&
            (flow->cycles > 0 || !entries[i].needs_cycles))
            printf("%-10s %s\n", name, entries[i].meaning);
    }
    if (!format->has_blocks && !format->columns)
        printf("%-10s %s\n", "taken:N", "records of this branch");
    if (!format->has_blocks)
        puts("There is no block coverage, since not every taken branch was recorded.");
    else if (colour_is_used())
        print_colour_legend();
}
