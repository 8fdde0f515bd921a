#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/commands/annotate/print.h"
#include "tools/lbrlab/commands/commands.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/terminal/messages.h"
#include "tools/lbrlab/html/page.h"
#include "tools/lbrlab/terminal/print_json.h"

enum { MOST_SUGGESTIONS = 3 };

/* The hottest functions whose names have `part` in them. */
static const char *suggestions_for(const struct flow *flow, const char *part)
{
    const struct routines all = find_routines(flow, NULL);
    const char *list = "";

    for (size_t i = 0, count = 0; i < all.count && count < MOST_SUGGESTIONS; i++) {
        const char *name = short_name(routine_name(&all.items[i]));

        if (all.items[i].start.symbol != NULL && strcasestr(name, part) != NULL &&
            strstr(list, intern_format("'%s'", name)) == NULL)
            list = intern_format("%s%s'%s'", list, count++ > 0 ? " or " : "", name);
    }
    free(all.items);
    return list;
}

static _Noreturn void refuse_absent_code(const struct flow *flow, const struct routines *routines, const char *name)
{
    static const char advice[] = "the binary was not found, or is not for x86; name it with --elf or --symfs";

    if (name == NULL)
        die(EXIT_USAGE, "there is no code to annotate: %s", advice);
    if (routines->without_code > 0)
        die(EXIT_USAGE, "there is no code for '%s': %s", name, advice);

    const char *similar = suggestions_for(flow, name);

    die(EXIT_USAGE, "no sample or record lies in a function named '%s'; %s%s", name,
        similar[0] != '\0' ? "try " : "lbrlab report lists those that ran, and an inlined one is part of its caller",
        similar);
}

static void show_routines(const struct view *view, const struct routines *routines, const struct listing_style *style,
                          bool columns)
{
    struct recording *recording = view->inputs[0].recording;
    const struct flow *flow = recording_flow(recording);
    const struct listing_format format = {.columns = columns, .has_blocks = recording_facts(recording)->has_blocks};
    const size_t shown = view_shown(view, routines->count, LISTING_DEFAULT_ROUTINES);
    struct coverage_index index = coverage_index_of(flow);

    /* As a tree, the JSON of a large program would take gigabytes. */
    if (view->json)
        print_json_piece("{\n\"input\": ", input_json(recording, NOTES_WITH_FILES), JSON_INDENTED);
    else
        print_listing_legend(flow, &format);
    for (size_t i = 0; i < shown; i++) {
        struct listing listing = make_listing(flow, &index, &routines->items[i], style);

        if (view->json)
            print_listing_json(i == 0 ? ",\n\"functions\": [\n" : ",\n", flow, &listing);
        else
            print_listing(flow, &listing, &format);
        listing_clear(&listing);
    }
    coverage_index_clear(&index);
    if (view->json)
        printf("\n],\n\"functions_not_shown\": %zu\n}\n", routines->count - shown);
    else if (shown < routines->count)
        printf("\nThese are the %zu hottest of %zu; --top 0 shows all.\n", shown, routines->count);
}

static int annotate(struct view *view, const struct listing_style *style, bool columns)
{
    struct recording *recording = view_open(view);
    const struct routines routines = find_routines(recording_flow(recording), view->symbol);
    int status = EXIT_SUCCESS;

    if (routines.count == 0) {
        print_notes(recording);
        refuse_absent_code(recording_flow(recording), &routines, view->symbol);
    }
    if (view->html != NULL)
        status = view_save_page(view, style);
    else
        show_routines(view, &routines, style, columns);
    print_notes(recording);
    free(routines.items);
    return status;
}

int annotate_command(int argc, char **argv)
{
    struct view *view = &(struct view){0};
    struct listing_style style = {0};
    bool columns = false;
    const struct command_option options[] = {
        TEXT_OPTION("symbol", "NAME", &view->symbol, "only this function"),
        NUMBER_OPTION("top", "N", &view->top, 0, INT32_MAX, "the N hottest functions (10); 0 for all"),
        FLAG_OPTION("columns", &columns, "put the numbers in columns with headers, not in comments"),
        FLAG_OPTION("att", &style.att, "use AT&T syntax, not Intel's"),
        FLAG_OPTION("no-source", &style.no_source, "name source lines, but do not read their files"),
        FLAG_OPTION("any-source", &style.any_source, "show source text even if its file is newer than the binary",
                    .excludes = WORDS("no-source")),
        OUTPUT_OPTION("html", &view->html, &page_kind, "write one page that draws the branches as arcs",
                      .excludes = WORDS("json", "columns")),
        {0},
    };
    const struct command_syntax syntax = {
        .usage = "Usage: lbrlab annotate [OPTION...] INPUT\n"
                 "Disassembles the hot functions, and shows where control joined and left them.\n",
        .options = options,
    };

    view_parse(view, syntax, argc, argv);
    return view_end(view, annotate(view, &style, columns));
}
