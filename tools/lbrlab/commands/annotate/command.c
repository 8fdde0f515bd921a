#include "tools/lbrlab/commands/annotate/command.h"

#include <stdlib.h>

#include "tools/lbrlab/commands/annotate/print.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/html/profile_page.h"
#include "tools/lbrlab/profile/recording.h"

static const char usage[] = "Usage: lbrlab annotate [OPTION...] INPUT\n"
                            "Disassembles the hot functions, and shows where control joined and left them.\n\n"
                            "  --symbol NAME    only this function\n"
                            "  --top N          the N hottest functions (10); 0 for all\n"
                            "  --columns        put the numbers in columns with headers, not in comments\n"
                            "  --att            use AT&T syntax, not Intel's\n"
                            "  --no-source      name source lines, but do not read their files\n"
                            "  --html FILE      write one page that draws the branches as arcs\n";

struct annotation {
    struct view_options options;
    struct listing_style style;
    bool columns;
};

static void explain_absence(const struct routines *routines, const char *name)
{
    static const char advice[] = "the binary was not found, or is not for x86; name it with --elf or --symfs";

    if (name != NULL && routines->without_code == 0)
        print_error("no sample or record lies in a function named '%s'; lbrlab report lists those that ran", name);
    else if (name != NULL)
        print_error("there is no code for '%s': %s", name, advice);
    else
        print_error("there is no code to annotate: %s", advice);
}

static void show_routines(struct recording *recording, const struct flow *flow, const struct routines *routines,
                          const struct annotation *annotation)
{
    const struct view_options *options = &annotation->options;
    const struct listing_format format = {annotation->columns, options->colour, recording_facts(recording)->has_blocks};
    const size_t top = options->top > 0 ? options->top : LISTING_DEFAULT_ROUTINES;
    const size_t shown = routines->count < top ? routines->count : top;
    struct coverage_index index = coverage_index_of(flow);
    json_t *functions = options->json ? must_have(json_array()) : NULL;

    if (!options->json)
        print_listing_legend(flow, &format);
    for (size_t i = 0; i < shown; i++) {
        struct listing listing = make_listing(flow, &index, &routines->items[i], &annotation->style);

        if (options->json)
            json_array_append_new(functions, listing_to_json(flow, &listing));
        else
            print_listing(flow, &listing, &format);
        listing_clear(&listing);
    }
    coverage_index_clear(&index);
    if (options->json)
        view_print_json(must_have(json_pack("{so so so}", "input", recording_json(recording), "functions", functions,
                                            "functions_not_shown", view_json_count(routines->count - shown))));
    else if (shown < routines->count)
        printf("\nThese are the %zu hottest of %zu; --top 0 shows all.\n", shown, routines->count);
}

static int annotate(struct recording *recording, const struct annotation *annotation)
{
    const struct flow *flow = recording_flow(recording);
    const struct routines routines = find_routines(flow, annotation->options.symbol);
    int status = EXIT_SUCCESS;

    if (routines.count == 0) {
        recording_print_notes(recording);
        explain_absence(&routines, annotation->options.symbol);
        return EXIT_USAGE;
    }
    if (annotation->options.html != NULL)
        status = html_write_annotated(recording, &annotation->options, &annotation->style);
    else
        show_routines(recording, flow, &routines, annotation);
    recording_print_notes(recording);
    free(routines.items);
    return status;
}

int annotate_command(int argc, char **argv)
{
    struct annotation annotation = {0};
    const struct view_syntax syntax = {
        .usage = usage,
        .features = VIEW_SYMBOL | VIEW_HTML | VIEW_TOP,
        .own = {{.name = "columns", .flag = &annotation.columns},
                {.name = "att", .flag = &annotation.style.att},
                {.name = "no-source", .flag = &annotation.style.no_source}},
    };
    int status;

    if (!view_parse(&annotation.options, &syntax, argc, argv, &status))
        return status;
    if (annotation.options.html != NULL && (annotation.options.json || annotation.columns)) {
        print_error("--html does not go with --json or --columns");
        return EXIT_USAGE;
    }

    struct recording *recording = recording_open(annotation.options.inputs[0], &annotation.options);

    if (recording == NULL)
        return EXIT_USAGE;
    status = annotate(recording, &annotation);
    recording_close(recording);
    return status;
}
