#include <string.h>

#include "tools/lbrlab/commands/history/history.h"
#include "tools/lbrlab/terminal/colour.h"
#include "tools/lbrlab/terminal/messages.h"
#include "tools/lbrlab/common/numbers.h"

enum { LEVEL_WIDTH = 3 };

struct printer {
    bool of_calls;
    uint64_t whole;                               /* the period that shares are of */
    char rails[LEVEL_WIDTH * PATH_MAX_STEPS + 1]; /* the lines of the tree, down to the current level */
};

/* With its source line, if that is known. */
static const char *place_and_line(const struct place *place)
{
    const char *line = source_line_name(object_line(place->object, place->address));

    return line[0] != '\0' ? intern_format("%s %s", place_text(place), line) : place_text(place);
}

static void print_loop(const struct history_node *node)
{
    const struct step_counts *counts = &node->counts;

    printf("  [loop of %lu: %.1f%s iterations", node->key.loop_length, ratio_of(counts->iterations, node->samples),
           counts->open_loops > 0 ? "+" : "");
    if (counts->timed_iterations > 0)
        printf(", %.1f cycles each", ratio_of(counts->iteration_cycles, counts->timed_iterations));
    putchar(']');
}

static void print_branch(const struct printer *printer, const struct history_node *node)
{
    const struct step_counts *counts = &node->counts;
    const struct flow_branch *branch = node->key.branch;
    const uint64_t flagged = flagged_count(counts->records);
    const char *predicted =
        flagged > 0 ? intern_format("%.1f%%", percent_of(counts->records[PREDICTED], flagged)) : "-";
    const char *cycles = counts->timed > 0 ? intern_format("%.1f", ratio_of(counts->cycles, counts->timed)) : "-";

    printf("%6.1f%% %9s %7s  %-8s %s", percent_of(node->period, printer->whole), predicted, cycles,
           lbrlab_class_name(branch->branch_class), printer->rails);
    printf("%s -> %s", place_and_line(&branch->from), place_and_line(&branch->to));
    if (counts->aborts > 0)
        printf("  [%lu abort%s]", counts->aborts, plural(counts->aborts));
    if (node->key.loop_length > 0)
        print_loop(node);
    putchar('\n');
}

static void print_frame(const struct printer *printer, const struct history_node *node)
{
    printf("%6.1f%% %6.1f%% %9lu  %s%s\n", percent_of(node->period, printer->whole),
           percent_of(node->own_period, printer->whole), node->samples, printer->rails,
           short_name(frame_name(&node->key)));
}

/* A chain of branches that does not fork stays at one level; a call tree indents every callee. */
static void print_children(struct printer *printer, const struct history_node *parent)
{
    char *const level = printer->rails + strlen(printer->rails);
    const bool indents =
        printer->of_calls ? parent->parent != NULL : parent->children != NULL && parent->children->next_sibling != NULL;

    for (const struct history_node *node = parent->children; node != NULL; node = node->next_sibling) {
        if (indents)
            snprintf(level, LEVEL_WIDTH + 1, "%s", node->next_sibling != NULL ? "|- " : "`- ");
        if (printer->of_calls)
            print_frame(printer, node);
        else
            print_branch(printer, node);
        if (indents)
            snprintf(level, LEVEL_WIDTH + 1, "%s", node->next_sibling != NULL ? "|  " : "   ");
        print_children(printer, node);
    }
    *level = '\0';
}

static void print_root(const struct history *history, const struct history_root *root)
{
    putchar('\n');
    paint(COLOUR_BOLD);
    printf("%.2f%% at %s in %s, %lu sample%s", percent_of(root->node.period, history->period),
           place_and_line(&root->place), safe_text(object_name(root->place.object)), root->node.samples,
           plural(root->node.samples));
    paint(COLOUR_PLAIN);
    putchar('\n');
    if (root->node.children != NULL)
        printf("%7s %9s %7s  %-8s %s\n", "Share", "Predicted", "Cycles", "Class", "Branch");
}

static bool shows_gap(const struct history *history)
{
    for (const struct history_node *node = history->ranking[0]->node.children; node != NULL;
         node = node->next_sibling) {
        if (node->key.is_gap)
            return true;
    }
    return false;
}

void print_history(const struct history *history, const struct history_limits *limits)
{
    struct printer printer = {.of_calls = history->of_calls, .whole = history->period};

    if (history->of_calls)
        printf("Calls that were open when a sample fell, outermost first, down to %g%%.\n\n%7s %7s %9s  %s\n",
               limits->least_percent, "Total", "Self", "Samples", "Function");
    else
        printf("Branches that led to each place, newest first, down to %g%% of its samples.\n"
               "Cycles are the mean of the block that ends at the branch. A + marks a loop older than the stack.\n",
               limits->least_percent);
    for (size_t i = 0; i < history->shown_count; i++) {
        const struct history_root *root = history->ranking[i];

        if (!history->of_calls) {
            printer.whole = root->node.period;
            print_root(history, root);
        }
        print_children(&printer, &root->node);
    }
    if (shows_gap(history))
        printf(
            "\nThe stacks under [truncated] filled the LBR, or start at a function that is called, so their callers\n"
            "may be lost. The totals of those callers are too low by as much.\n");
    if (history->shown_count < history->root_count)
        printf("\nThese are the %zu hottest of %zu places; --top 0 shows all.\n", history->shown_count,
               history->root_count);
}
