#include "tools/lbrlab/commands/annotate/print.h"
#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/terminal/colour.h"
#include "tools/lbrlab/terminal/messages.h"
#include "tools/lbrlab/common/numbers.h"

enum {
    SAMPLES_WIDTH = 7,
    COLUMNS_WIDTH = 64,
    CODE_MARGINS = 7, /* round the address */
    INLINED_INDENT = 2,
    MOST_TARGETS = 4,
};

/* As in perf, a comment leaves out smaller shares. */
static const double least_percent = 0.1;

/* Empty unless it is above `least`. */
static const char *percent_text(uint64_t part, uint64_t whole, double least)
{
    return whole > 0 && percent_of(part, whole) > least ? intern_format("%.2f%%", percent_of(part, whole)) : "";
}

static const char *predicted_text(const struct coverage *coverage)
{
    return percent_text(coverage->predicted, coverage->flagged, -1);
}

static void print_columns(const struct listing *listing, const struct listing_line *line)
{
    const struct coverage *coverage = &line->coverage;

    printf(" %7s %7s %7s %9s", percent_text(coverage->blocks, listing->most_blocks, 0),
           percent_text(coverage->entered, coverage->at_next_branch, 0),
           percent_text(coverage->taken, coverage->blocks, 0), predicted_text(coverage));
    printf(" %9s %6s %5s", line->records > 0 ? intern_format("%lu", line->records) : "", line_cycles_text(line),
           line_ipc_text(line));
}

static void add_figure(struct text *comment, const char *label, const char *figure)
{
    if (figure[0] != '\0')
        text_add(comment, " %s%s", label, figure);
}

static void print_comment(const struct listing_line *line, const struct listing_format *format, int column)
{
    const struct coverage *coverage = &line->coverage;
    const char *left = percent_text(coverage->taken, coverage->blocks, least_percent);
    struct text comment = LOCAL_TEXT(TEXT_LINE_SIZE);

    add_figure(&comment, "+", percent_text(coverage->entered, coverage->at_next_branch, least_percent));
    add_figure(&comment, "-", left);
    if (left[0] != '\0' && coverage->flagged > 0)
        text_add(&comment, " (p:%s)", predicted_text(coverage));
    if (!format->has_blocks && line->records > 0)
        text_add(&comment, " taken:%lu", line->records);
    add_figure(&comment, "cycles:", line_cycles_text(line));
    add_figure(&comment, "IPC:", line_ipc_text(line));
    if (comment.length > 0)
        printf("%*s  #%s", column - (int)display_width(line->assembly), "", comment.data);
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

/* Whether `line` is `inner`, or one of the callers that are shown for it. */
static bool leads_to(struct source_line line, struct source_line inner)
{
    while (inner.inlined != NULL && !source_line_equal(line, inner))
        inner = source_line_caller(inner);
    return source_line_equal(line, inner);
}

/*
 * An inlined line stands under its callers, a step further in. Those that the instruction `before` has too are not
 * repeated. Returns the line's indent.
 */
static int print_source(const struct listing *listing, struct source_line line, const struct source_line *before,
                        bool is_caller, int indent)
{
    if (line.inlined != NULL)
        indent = print_source(listing, source_line_caller(line), before, true, indent) + INLINED_INDENT;
    if (is_caller && before != NULL && leads_to(line, *before))
        return indent;

    const char *text = safe_text(listing_source_text(listing, line));

    printf("%*s", indent, "");
    if (line.inlined != NULL)
        printf("inlined %s, ", short_name(line.inlined->function));
    printf("%s%s%s\n", source_line_alone(line), text[0] != '\0' ? "  " : "", text);
    return indent;
}

static void print_code(const struct listing *listing, const struct listing_line *line, int address_width)
{
    static const enum colour address_colours[] = {
        [HEAT_COLD] = COLOUR_PLAIN, [HEAT_WARM] = COLOUR_MAGENTA, [HEAT_HOT] = COLOUR_RED};
    const enum heat heat = line_heat(listing, line);
    char address[sizeof "ffffffffffffffff:"];

    snprintf(address, sizeof address, "%*lx:", address_width, line->place.address);
    fputs("    ", stdout);
    print_in(address_colours[heat], address);
    fputs("  ", stdout);
    print_in(heat == HEAT_COLD ? COLOUR_PLAIN : COLOUR_BLUE, line->assembly);
}

static int compare_targets(const void *left_item, const void *right_item)
{
    const struct flow_branch *left = *(const struct flow_branch *const *)left_item;
    const struct flow_branch *right = *(const struct flow_branch *const *)right_item;
    const double lead = total_weight(&left->weights) - total_weight(&right->weights);

    return lead != 0 ? (lead < 0) - (lead > 0) : place_compare(&left->to, &right->to);
}

/* Of an indirect jump or call, under it. */
static void print_targets(const struct listing_line *line, int indent)
{
    const struct flow_branch **targets = NULL;
    size_t count = 0;
    double whole = 0;

    for (size_t i = 0; i < line->branch_count; i++) {
        if (line->branches[i]->branch_class == LBRLAB_IND || line->branches[i]->branch_class == LBRLAB_IND_CALL) {
            APPEND(targets, count, line->branches[i]);
            whole += total_weight(&line->branches[i]->weights);
        }
    }
    sort_array(targets, count, sizeof(struct flow_branch *), compare_targets);
    for (size_t i = 0; i < count && i < MOST_TARGETS; i++)
        printf("%*s-> %6.2f%%  %s\n", indent, "", share_of(total_weight(&targets[i]->weights), whole),
               place_text(&targets[i]->to));
    if (count > MOST_TARGETS)
        printf("%*s   and %zu more; --json has all\n", indent, "", count - MOST_TARGETS);
    free(targets);
}

static void print_routine_heading(const struct flow *flow, const struct listing *listing)
{
    const struct routine *routine = listing->routine;
    const char *name = routine_name(routine);

    printf("\n%s in %s: %.2f%% of samples, %.2f%% of records", short_name(name),
           safe_text(object_name(routine->start.object)), percent_of(routine->period, flow->period),
           percent_of(routine->records, flow->records));
    if (listing->cycles > 0)
        printf(", IPC %.2f", listing->instructions / listing->cycles);
    putchar('\n');
    if (!text_equal(name, short_name(name)))
        puts(name);
    for (size_t i = 0; i < listing->note_count; i++)
        puts(safe_text(listing->notes[i]));
}

void print_listing(const struct flow *flow, const struct listing *listing, const struct listing_format *format)
{
    const int address_width = snprintf(NULL, 0, "%4lx", listing->routine->start.address + listing->routine->size);
    const int column = comment_column(listing), left_width = format->columns ? COLUMNS_WIDTH : SAMPLES_WIDTH;

    print_routine_heading(flow, listing);
    if (format->columns)
        printf("%7s %7s %7s %7s %9s %9s %6s %5s%*s  %s\n", "Samples", "Cover", "Joined", "Left", "Predicted", "Records",
               "Cycles", "IPC", address_width + 5, "Address", "Code");
    for (size_t i = 0; i < listing->count; i++) {
        const struct listing_line *line = &listing->lines[i];

        if (line->opens_source)
            print_source(listing, line->source, i > 0 ? &line[-1].source : NULL, false, left_width + 2);
        printf("%*s", SAMPLES_WIDTH, percent_text(line->period, listing->routine->period, 0));
        if (format->columns)
            print_columns(listing, line);
        print_code(listing, line, address_width);
        if (!format->columns)
            print_comment(line, format, column);
        putchar('\n');
        print_targets(line, left_width + address_width + CODE_MARGINS);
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

/* `comment` is NULL for a figure that only the columns show. */
static void explain_figure(const struct listing_format *format, const char *column, const char *comment,
                           const char *meaning)
{
    if (format->columns || comment != NULL)
        printf("%-10s %s\n", format->columns ? column : comment, meaning);
}

void print_listing_legend(const struct flow *flow, const struct listing_format *format)
{
    explain_figure(format, "Samples", "left edge", "share of the function's samples");
    if (format->has_blocks) {
        explain_figure(format, "Cover", NULL, "blocks through here, against the function's most covered instruction");
        explain_figure(format, "Joined", "+N%", "share of the flow at the next taken branch that joined here");
        explain_figure(format, "Left", "-N%", "share of the flow here that left by this branch");
        explain_figure(format, "Predicted", "(p:N%)", "how often that was predicted, of the times that it was taken");
    }
    explain_figure(format, "Records", NULL, "records of this branch");
    if (flow->cycles > 0)
        explain_figure(format, "Cycles", "cycles:N", "mean cycles since the record before; + if a count saturated");
    if (flow->cycles > 0 && format->has_blocks)
        explain_figure(format, "IPC", "IPC:N", "instructions a cycle in the blocks that end here");
    if (!format->has_blocks && !format->columns)
        printf("%-10s %s\n", "taken:N", "records of this branch");
    if (!format->has_blocks)
        puts("There is no block coverage, since not every taken branch was recorded.");
    else if (colour_is_used())
        print_colour_legend();
}
