#include "tools/lbrlab/commands/history/command.h"

#include <stdlib.h>

#include "tools/lbrlab/commands/history/history.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/common/messages.h"

static const char usage[] =
    "Usage: lbrlab history [OPTION...] INPUT\n"
    "Shows the paths of branches that led to the hot places, or a call-stack recording's call tree.\n\n"
    "  --symbol NAME    only samples in this function, or in a call tree under it\n"
    "  --top N          the N hottest places (10); 0 for all\n"
    "  --min PERCENT    hide paths with less of their place's samples (5, or 0.5 in a call tree)\n"
    "  --depth N        at most N branches or calls in a path\n"
    "  --folded         print a call-stack recording as folded stacks, for flame graphs\n";

enum { DEFAULT_PLACES = 10 };

struct history_request {
    struct view_options options;
    const char *min, *depth;
    bool folded;
};

static bool read_limits(struct history_limits *limits, const struct history_request *request)
{
    char *end;

    *limits = (struct history_limits){.symbol = request->options.symbol,
                                      .top = request->options.top > 0 ? request->options.top : DEFAULT_PLACES,
                                      .depth = PATH_MAX_STEPS};
    if (request->folded && (request->options.json || request->min != NULL || request->options.top > 0)) {
        print_error("--folded prints every stack as text, so it does not go with --json, --min or --top");
        return false;
    }
    if (request->min != NULL) {
        limits->least_percent = strtod(request->min, &end);
        if (end == request->min || *end != '\0' || !(limits->least_percent >= 0 && limits->least_percent <= 100)) {
            print_error("--min takes a number from 0 to 100, not '%s'", request->min);
            return false;
        }
    }
    if (request->depth != NULL) {
        limits->depth = strtoul(request->depth, &end, 10);
        if (*end != '\0' || limits->depth < 1 || limits->depth > PATH_MAX_STEPS) {
            print_error("--depth takes a number from 1 to %d, not '%s'", PATH_MAX_STEPS, request->depth);
            return false;
        }
    }
    return true;
}

/* Returns whether any sample was wanted. */
static bool show_tree(struct recording *recording, const struct history_limits *limits,
                      const struct view_options *options)
{
    struct history history = read_history(recording, limits);
    const bool found = history.root_count > 0;

    if (found && options->json) {
        json_t *document = json_pack("{so}", "input", recording_json(recording));

        json_object_update_new(document, history_to_json(&history));
        view_print_json(document);
    } else if (found) {
        print_history(&history, limits, options->colour);
    }
    if (history.tree.overflowed)
        print_error(
            "some paths are left out, past the limit of %d steps in all; raise --min, or lower --top or --depth",
            TREE_MAX_NODES);
    history_clear(&history);
    return found;
}

static int show(struct recording *recording, struct history_limits *limits, const struct history_request *request)
{
    const struct recording_facts *facts = recording_facts(recording);

    if (request->folded && !facts->call_stack) {
        print_error("%s: --folded needs call stacks; record with `perf record --call-graph lbr`, or sample with "
                    "filter=stack",
                    facts->path);
        return EXIT_USAGE;
    }
    if (request->min == NULL)
        limits->least_percent = facts->call_stack ? 0.5 : 5;

    const bool found =
        request->folded ? print_folded(recording, limits) > 0 : show_tree(recording, limits, &request->options);

    recording_print_notes(recording);
    if (!found && limits->symbol != NULL)
        print_error("no sample fell in a function named '%s'", limits->symbol);
    else if (!found)
        print_error("%s has no samples", facts->path);
    return found ? EXIT_SUCCESS : EXIT_USAGE;
}

int history_command(int argc, char **argv)
{
    struct history_request request = {0};
    const struct view_syntax syntax = {
        .usage = usage,
        .features = VIEW_SYMBOL | VIEW_TOP,
        .own = {{.name = "min", .value = &request.min},
                {.name = "depth", .value = &request.depth},
                {.name = "folded", .flag = &request.folded}},
    };
    struct history_limits limits;
    int status;

    if (!view_parse(&request.options, &syntax, argc, argv, &status))
        return status;
    if (!read_limits(&limits, &request))
        return EXIT_USAGE;

    struct recording *recording = recording_open(request.options.inputs[0], &request.options);

    if (recording == NULL)
        return EXIT_USAGE;
    status = show(recording, &limits, &request);
    recording_close(recording);
    return status;
}
