#include <stdlib.h>

#include "tools/lbrlab/commands/commands.h"
#include "tools/lbrlab/commands/history/history.h"
#include "tools/lbrlab/commands/shared/view.h"
#include "tools/lbrlab/terminal/messages.h"

enum { DEFAULT_PLACES = 10 };

/* Returns whether any sample was wanted. */
static bool show_tree(struct recording *recording, const struct history_limits *limits, bool as_json)
{
    struct history history = read_history(recording, limits);
    const bool found = history.root_count > 0;

    if (found && as_json)
        print_history_json(&history, recording);
    else if (found)
        print_history(&history, limits);
    if (history.tree.overflowed)
        print_error(
            "some paths are left out, past the limit of %d steps in all; raise --min, or lower --top or --depth",
            TREE_MAX_NODES);
    history_clear(&history);
    return found;
}

static int show(struct view *view, struct history_limits limits, bool folded)
{
    struct recording *recording = view_open(view);
    const struct recording_facts *facts = recording_facts(recording);

    limits.symbol = view->symbol;
    limits.top = view_limit(view, DEFAULT_PLACES);
    if (!option_is_given("min"))
        limits.least_percent = facts->call_stack ? 0.5 : 5;
    if (folded && !facts->call_stack)
        die(EXIT_USAGE,
            "%s: --folded needs call stacks; record with `perf record --call-graph lbr`, or sample with filter=stack",
            facts->path);
    limits.truncation = find_truncation(recording);

    const bool found = folded ? print_folded(recording, &limits) > 0 : show_tree(recording, &limits, view->json);

    key_map_clear(&limits.truncation.callees);
    print_notes(recording);
    if (!found && limits.symbol != NULL)
        print_error("no sample fell in a function named '%s'", limits.symbol);
    else if (!found)
        print_error("%s has no samples", facts->path);
    return found ? EXIT_SUCCESS : EXIT_USAGE;
}

int history_command(int argc, char **argv)
{
    struct view *view = &(struct view){0};
    struct history_limits limits = {.depth = PATH_MAX_STEPS};
    bool folded = false;
    const struct command_option options[] = {
        TEXT_OPTION("symbol", "NAME", &view->symbol, "only samples in this function, or in a call tree under it"),
        NUMBER_OPTION("top", "N", &view->top, 0, INT32_MAX, "the N hottest places (10); 0 for all"),
        REAL_OPTION("min", "PERCENT", &limits.least_percent, 0, 100,
                    "hide paths with less of their place's samples (5, or 0.5 in a call tree)"),
        NUMBER_OPTION("depth", "N", &limits.depth, 1, PATH_MAX_STEPS, "at most N branches or calls in a path"),
        FLAG_OPTION("folded", &folded, "print a call-stack recording as folded stacks, for flame graphs",
                    .excludes = WORDS("json", "min", "top")),
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "Usage: lbrlab history [OPTION...] INPUT\n"
                 "Shows the paths of branches that led to the hot places, or a call-stack\n"
                 "recording's call tree.\n",
        .options = options,
    };

    view_parse(view, syntax, argc, argv);
    view->reading.selection.event_default = folded ? EVENTS_WITH_CALL_STACKS : EVENTS_WITH_BLOCKS;
    return view_end(view, show(view, limits, folded));
}
