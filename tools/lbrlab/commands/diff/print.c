#include <string.h>

#include "lib/sample/explain.h"
#include "tools/lbrlab/commands/diff/comparison.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/common/grid.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"

enum { DEFAULT_ROWS = 15 };

static bool has_both(const struct paired_figure *figure)
{
    return figure->sides[0].count > 0 && figure->sides[1].count > 0;
}

static double change_of(const struct paired_figure *figure)
{
    return figure->sides[1].mean - figure->sides[0].mean;
}

static enum noise_verdict noise_of(const struct paired_figure *figure)
{
    return series_compare(&figure->sides[0], &figure->sides[1]);
}

static double margin_of(const struct paired_figure *figure)
{
    return series_margin(&figure->sides[0], &figure->sides[1]);
}

/* Three cells: A, B and the change. That of a percentage is in points. */
static void add_figure(struct text_grid *grid, const struct paired_figure *figure, bool is_percent)
{
    static const char *const marks[] = {[NOISE_UNKNOWN] = "",
                                        [NOISE_TOO_FEW] = " too few repeats to tell",
                                        [NOISE_WITHIN] = " within noise",
                                        [NOISE_EXCEEDED] = ""};
    const char *noise = marks[noise_of(figure)];
    char change[TEXT_LINE_SIZE];

    if (noise_of(figure) != NOISE_UNKNOWN)
        snprintf(change, sizeof change, "%+.2f +/-%.2f", change_of(figure), margin_of(figure));
    else
        snprintf(change, sizeof change, "%+.2f", change_of(figure));

    for (size_t side = 0; side < SIDES; side++) {
        if (figure->sides[side].count > 0)
            grid_add(grid, "%.2f%s", figure->sides[side].mean, is_percent ? "%" : "");
        else
            grid_add(grid, "%s", "");
    }
    if (!has_both(figure))
        grid_add(grid, "%s", "");
    else if (is_percent)
        grid_add(grid, "%s points%s", change, noise);
    else if (figure->sides[0].mean == 0)
        grid_add(grid, "%s%s", change, noise);
    else
        grid_add(grid, "%s (%+.1f%%)%s", change, 100 * change_of(figure) / figure->sides[0].mean, noise);
}

static void print_side(const struct comparison *comparison, size_t side)
{
    const struct recording_facts *facts = recording_facts(comparison->recordings[side]);

    printf("%c: ", "AB"[side]);
    print_safely(stdout, facts->path);
    if (facts->repeat_count > 0) {
        fputs(", ", stdout);
        print_safely(stdout, facts->benches[facts->repeats[0].bench].name);
        printf(", %zu repeat%s", facts->repeat_count, facts->repeat_count == 1 ? "" : "s");
    }
    printf(", %lu records%s\n", comparison->all.records[side],
           facts->synthetic ? "; mispredicts and cycles are synthetic" : "");
}

static void print_totals(const struct comparison *comparison, bool colour)
{
    static const struct grid_column columns[] = {{"figure", true}, {"A", false}, {"B", false}, {"change", true}};
    struct text_grid grid = {.columns = columns, .column_count = COUNT_OF(columns)};

    for (enum total total = 0; total < TOTAL_COUNT; total++) {
        if (!has_both(&comparison->totals[total]) ||
            (total == TOTAL_INSTRUCTIONS && comparison->unit == UNIT_KILO_INSTRUCTION))
            continue;
        grid_add(&grid, "%s per %s", total_name(total), diff_unit_name(comparison->unit));
        add_figure(&grid, &comparison->totals[total], false);
    }
    if (comparison->unit == UNIT_TAKEN_BRANCH && !comparison_has_costs(comparison))
        return;
    if (comparison->unit == UNIT_TAKEN_BRANCH) {
        grid_add(&grid, "cycles per %s", diff_unit_name(comparison->unit));
        add_figure(&grid, &comparison->all.cycles, false);
    }
    if (comparison_has_costs(comparison)) {
        grid_add(&grid, "mispredicted of taken");
        add_figure(&grid, &comparison->all.mispredict_percent, true);
    }
    putchar('\n');
    view_put_heading(colour, "Totals");
    grid_print(&grid, colour);
}

static void add_lines(struct text_grid *grid, const struct diff_site *site)
{
    const struct source_line *first = &site->lines[0], *second = &site->lines[1];
    const struct source_line *either = first->file != NULL ? first : second;

    if (either->file == NULL)
        grid_add(grid, "%s", "");
    else if (first->file == NULL || second->file == NULL)
        grid_add(grid, "%s:%u in %s", basename(either->file), either->number, either == first ? "A" : "B");
    else if (first->number == second->number && text_equal(basename(first->file), basename(second->file)))
        grid_add(grid, "%s:%u", basename(first->file), first->number);
    else
        grid_add(grid, "%s:%u > %s:%u", basename(first->file), first->number, basename(second->file), second->number);
}

static void add_shares(struct text_grid *grid, const struct comparison *comparison, const struct diff_site *site)
{
    struct paired_figure shares = {0};

    for (size_t side = 0; side < SIDES; side++)
        series_add(&shares.sides[side], percent_of(site->records[side], comparison->all.records[side]));
    add_figure(grid, &shares, true);
}

static void print_sites(const struct comparison *comparison, const struct view_options *options, bool lines)
{
    static const struct grid_column columns[] = {
        {"cycles A", false}, {"B", false},     {"change", true},   {"mispredicted of taken A", false},
        {"B", false},        {"change", true}, {"function", true}, {"line", true},
    };
    static const struct grid_column share_columns[] = {
        {"share of records A", false}, {"B", false}, {"change", true}, {"function", true}, {"line", true},
    };
    const bool has_costs = comparison_has_costs(comparison);
    struct text_grid grid = {.columns = has_costs ? columns : share_columns,
                             .column_count = has_costs ? COUNT_OF(columns) : COUNT_OF(share_columns)};
    const size_t most = options->top != 0 ? options->top : DEFAULT_ROWS;
    size_t count = 0;

    for (size_t i = 0; i < comparison->site_count; i++) {
        const struct diff_site *site = comparison->sites[i];

        if (site->is_line != lines || !site_is_wanted(site, options) || count++ >= most)
            continue;
        if (has_costs) {
            add_figure(&grid, &site->cycles, false);
            add_figure(&grid, &site->mispredict_percent, true);
        } else {
            add_shares(&grid, comparison, site);
        }
        grid_add(&grid, "%s", site->function);
        add_lines(&grid, site);
    }
    if (count == 0)
        return;
    putchar('\n');
    view_put_heading(options->colour, lines ? "By source line" : "By function");
    grid_print(&grid, options->colour);
    if (count > most)
        printf("  and %zu more; --top 0 shows all\n", count - most);
}

void comparison_print_text(const struct comparison *comparison, const struct view_options *options)
{
    bool has_repeats = true;

    for (size_t side = 0; side < SIDES; side++) {
        print_side(comparison, side);
        has_repeats &= recording_facts(comparison->recordings[side])->repeat_count > 1;
    }
    print_totals(comparison, options->colour);
    print_sites(comparison, options, false);
    print_sites(comparison, options, true);
    putchar('\n');
    if (!comparison_has_costs(comparison))
        puts(
            "The records of A and B have neither cycles nor mispredict flags in common, so their shares are compared.");
    if (recording_facts(comparison->recordings[0])->call_stack ||
        recording_facts(comparison->recordings[1])->call_stack)
        puts("In a call stack, a record is a call that was still open, and belongs to the caller.");
    if (has_both(&comparison->all.cycles))
        printf("Cycles are per %s, and belong to the branch that ends their block.\n",
               diff_unit_name(comparison->unit));
    if (comparison->unit == UNIT_KILO_INSTRUCTION)
        puts("Too few calls returned for figures per call; take more samples, or use a longer period.");
    puts(has_repeats
             ? "+/- is the 95% interval of a change (Welch's t-test). Where repeats are too few, use repeat=5 or more."
             : "Noise is not known: that takes logs with repeats, such as repeat=5.");
}

static json_t *figure_json(const struct paired_figure *figure)
{
    const struct series *sides = figure->sides;
    const enum noise_verdict noise = noise_of(figure);

    return json_pack("{so so so so so}", "a", sides[0].count > 0 ? json_real(sides[0].mean) : json_null(), "b",
                     sides[1].count > 0 ? json_real(sides[1].mean) : json_null(), "change",
                     has_both(figure) ? json_real(change_of(figure)) : json_null(), "margin",
                     noise != NOISE_UNKNOWN ? json_real(margin_of(figure)) : json_null(), "within_noise",
                     noise == NOISE_UNKNOWN || noise == NOISE_TOO_FEW ? json_null()
                                                                      : json_boolean(noise == NOISE_WITHIN));
}

static json_t *line_json(const struct source_line *line)
{
    if (line->file == NULL)
        return json_null();
    return json_pack("{so so}", "file", view_json_text(line->file), "line", view_json_count(line->number));
}

static json_t *site_json(const struct diff_site *site)
{
    json_t *object = must_have(json_pack("{s{so so} so so}", "records", "a", view_json_count(site->records[0]), "b",
                                         view_json_count(site->records[1]), "cycles", figure_json(&site->cycles),
                                         "mispredicted_percent_of_taken", figure_json(&site->mispredict_percent)));

    if (site->function != NULL)
        json_object_set_new(object, "symbol", view_json_text(site->function));
    if (site->is_line)
        json_object_set_new(object, "source",
                            json_pack("{so so}", "a", line_json(&site->lines[0]), "b", line_json(&site->lines[1])));
    return object;
}

void comparison_print_json(const struct comparison *comparison, const struct view_options *options)
{
    json_t *functions = must_have(json_array()), *lines = must_have(json_array()), *totals = must_have(json_object());

    for (enum total total = 0; total < TOTAL_COUNT; total++)
        json_object_set_new(totals, total_name(total), figure_json(&comparison->totals[total]));
    for (size_t i = 0; i < comparison->site_count; i++) {
        json_t *list = comparison->sites[i]->is_line ? lines : functions;

        if (site_is_wanted(comparison->sites[i], options) &&
            (options->top == 0 || json_array_size(list) < options->top))
            json_array_append_new(list, site_json(comparison->sites[i]));
    }
    view_print_json(json_pack("{s{so so} ss so so so so}", "input", "a", recording_json(comparison->recordings[0]), "b",
                              recording_json(comparison->recordings[1]), "per", diff_unit_name(comparison->unit),
                              "counters", totals, "sampled", site_json(&comparison->all), "functions", functions,
                              "lines", lines));
}
