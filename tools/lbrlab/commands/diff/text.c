#include <math.h>

#include "lib/sample/explain.h"
#include "tools/lbrlab/commands/diff/comparison.h"
#include "tools/lbrlab/terminal/colour.h"
#include "tools/lbrlab/terminal/grid.h"
#include "tools/lbrlab/terminal/messages.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/profile/weighting.h"

enum { DEFAULT_ROWS = 15 };

/* Of one side only the least is known, so the change is known only to be greater than the gap between the two ranges.
 */
static const char *bound_text(const struct paired_figure *figure)
{
    const bool falls = isinf(figure->doubt[0]);
    const double from = falls ? least_of(figure, 0) : most_of(figure, 0);
    const double change = (falls ? most_of(figure, 1) : least_of(figure, 1)) - from;

    return from > 0 ? intern_format("%+.2f (%+.1f%%) or more", change, 100 * change / from)
                    : intern_format("%+.2f or more", change);
}

static bool is_shown_as_range(const struct paired_figure *figure, size_t side)
{
    return share_of(most_of(figure, side) - figure->sides[side].mean, figure->sides[side].mean) > TOLERANCE_PERCENT;
}

/* Without repeats, the ranges are all that there is to judge a change by. */
static bool may_be_luck(const struct paired_figure *figure)
{
    return noise_of(figure) == NOISE_UNKNOWN && (is_shown_as_range(figure, 0) || is_shown_as_range(figure, 1)) &&
           least_of(figure, 0) <= most_of(figure, 1) && least_of(figure, 1) <= most_of(figure, 0);
}

/* That of a percentage is in points. */
static const char *change_text(const struct comparison *comparison, const struct paired_figure *figure, bool is_percent)
{
    const bool of_traces = comparison->of_traces;
    const char *const marks[] = {[NOISE_UNKNOWN] = "",
                                 [NOISE_TOO_FEW] = of_traces ? " too few calls to tell" : " too few repeats to tell",
                                 [NOISE_TOO_FEW_CALLS] = of_traces ? " not known" : " too few calls to tell",
                                 [NOISE_WITHIN] = " within noise",
                                 [NOISE_EXCEEDED] = ""};
    const char *noise = marks[noise_of(figure)];
    const char *margin = has_margin(figure) ? intern_format(" +/-%.2f", margin_of(figure)) : "";
    const double change = change_of(figure);

    if (!is_bounded(figure))
        return noise_of(figure) == NOISE_TOO_FEW_CALLS ? noise + 1 : bound_text(figure);
    if (may_be_luck(figure))
        return "too few samples to tell";
    if (is_percent || figure->sides[0].mean == 0)
        return intern_format("%+.2f%s%s%s", change, margin, is_percent ? " points" : "", noise);
    return intern_format("%+.2f%s (%+.1f%%)%s", change, margin, 100 * change / figure->sides[0].mean, noise);
}

static const char *side_text(const struct paired_figure *figure, size_t side, bool is_percent)
{
    const double mean = figure->sides[side].mean;
    const int decimals = mean < 100 ? 2 : 0;

    if (isinf(figure->doubt[side]))
        return intern_format("%.*f or more", decimals, least_of(figure, side));
    if (is_shown_as_range(figure, side))
        return intern_format("%.*f to %.*f", decimals, least_of(figure, side), decimals, most_of(figure, side));
    return intern_format("%.2f%s", mean, is_percent ? "%" : "");
}

/* Three cells: A under that title, B, and the change. */
static void add_figure(struct text_grid *grid, const struct comparison *comparison, const char *title,
                       const struct paired_figure *figure, bool is_percent)
{
    grid_add(grid, title, figure->sides[0].count > 0, "%s", side_text(figure, 0, is_percent));
    grid_add(grid, "B", figure->sides[1].count > 0, "%s", side_text(figure, 1, is_percent));

    /* A trace's rate has no interval, so its change would pass for a sure one. */
    const bool has_change = has_both(figure) && !(is_percent && comparison->of_traces);

    grid_add_text(grid, "change", has_change ? change_text(comparison, figure, is_percent) : "");
}

static void print_side(const struct comparison *comparison, size_t side)
{
    const struct recording_facts *facts = recording_facts(comparison->recordings[side]);

    printf("%c: %s", "AB"[side], safe_text(facts->path));
    if (!text_equal(facts->event, recording_facts(comparison->recordings[1 - side])->event))
        printf(", %s", facts->event);
    if (facts->repeat_count > 0) {
        const struct logged_sampling *sampling = &facts->log->sampling;
        const uint64_t count =
            comparison->of_traces ? comparison->all.records_per_call.sides[side].count : facts->repeat_count;
        struct text name = LOCAL_TEXT(TEXT_LINE_SIZE);

        point_add_name(&name, &sampling->session, &sampling->benches[facts->repeats[0].bench], facts->repeats[0].arg);
        printf(", %s, %lu %s%s", safe_text(name.data), count, comparison->of_traces ? "call" : "repeat", plural(count));
    }
    printf(", %lu records%s\n", comparison->all.records[side],
           facts->synthetic ? "; mispredicts and cycles are synthetic" : "");
}

static void add_total(struct text_grid *grid, const struct comparison *comparison, const char *name,
                      const struct paired_figure *figure, bool is_percent)
{
    grid_add_text(grid, "figure", name);
    add_figure(grid, comparison, "A", figure, is_percent);
}

static void print_totals(const struct comparison *comparison)
{
    const char *unit = diff_unit_names[comparison->unit];
    struct text_grid grid = {0};

    if (comparison->unit == UNIT_TAKEN_BRANCH && !comparison_has_costs(comparison))
        return;
    for (enum total total = 0; total < TOTAL_COUNT; total++) {
        if (has_both(&comparison->totals[total]) &&
            (total != TOTAL_INSTRUCTIONS || comparison->unit != UNIT_KILO_INSTRUCTION))
            add_total(&grid, comparison, intern_format("%s per %s", total_name(total), unit),
                      &comparison->totals[total], false);
    }
    if (comparison->of_traces)
        add_total(&grid, comparison, "records per call", &comparison->all.records_per_call, false);
    if (comparison->of_traces && has_both(&comparison->all.cycles))
        add_total(&grid, comparison, "recorded cycles per call", &comparison->all.cycles, false);
    if (comparison->of_traces && has_both(&comparison->all.mispredicts))
        add_total(&grid, comparison, "misses per call", &comparison->all.mispredicts, false);
    if (has_both(&comparison->all.cycles_in_all))
        add_total(&grid, comparison, "cycles in all", &comparison->all.cycles_in_all, false);
    if (comparison->unit == UNIT_TAKEN_BRANCH && has_both(&comparison->all.mispredicts))
        add_total(&grid, comparison, "misses in all", &comparison->all.mispredicts, false);
    if (comparison->unit == UNIT_TAKEN_BRANCH && has_both(&comparison->all.cycles))
        add_total(&grid, comparison, intern_format("cycles per %s", unit), &comparison->all.cycles, false);
    if (has_both(&comparison->all.mispredict_percent))
        add_total(&grid, comparison, "mispredicted of taken", &comparison->all.mispredict_percent, true);
    print_heading("Totals");
    grid_print(&grid);
}

static const char *lines_of(const struct diff_site *site)
{
    const char *first = source_line_name(site->lines[0]), *second = source_line_name(site->lines[1]);

    if (text_equal(first, second))
        return first;
    if (first[0] == '\0' || second[0] == '\0')
        return intern_format("%s%s in %s", first, second, first[0] != '\0' ? "A" : "B");
    return intern_format("%s > %s", first, second);
}

static void add_shares(struct text_grid *grid, const struct comparison *comparison, const struct diff_site *site)
{
    struct paired_figure shares = {0};

    for (size_t side = 0; side < SIDES; side++)
        series_add(&shares.sides[side], share_of(site->taken[side], comparison->all.taken[side]));
    add_figure(grid, comparison, "share A", &shares, true);
}

static void print_sites(const struct comparison *comparison, const struct view *view, bool lines)
{
    struct text_grid grid = {0};
    const size_t most = view_limit(view, DEFAULT_ROWS);
    size_t count = 0;

    for (size_t i = 0; i < comparison->sites.count; i++) {
        const struct diff_site *site = comparison->ranking[i];

        if ((site->parent != NULL) != lines || !site_is_wanted(site, view->symbol) || count++ >= most)
            continue;
        if (comparison_has_costs(comparison)) {
            add_figure(&grid, comparison, "cycles A",
                       has_both(&comparison->all.cycles_in_all) ? &site->cycles_in_all : &site->cycles, false);
            add_figure(&grid, comparison, "misses A", &site->mispredicts, false);
            add_figure(&grid, comparison, "mispredicted of taken A", &site->mispredict_percent, true);
        } else if (comparison->of_traces) {
            add_figure(&grid, comparison, "records A", &site->records_per_call, false);
        } else {
            add_shares(&grid, comparison, site);
        }
        grid_add_text(&grid, "function", short_name(site->function));
        grid_add_text(&grid, "line", lines_of(site));
    }
    if (count == 0)
        return;
    print_heading(lines ? "By source line" : "By function");
    grid_print(&grid);
    print_rest(count, most);
}

static void print_weighting(const struct comparison *comparison)
{
    const enum weighting a = recording_flow(comparison->recordings[0])->weighting;
    const enum weighting b = recording_flow(comparison->recordings[1])->weighting;

    if (a != b)
        printf("A: %s\nB: %s\n", weighting_sentence(a), weighting_sentence(b));
    else if (a != WEIGHTED)
        puts(weighting_sentence(a));
}

static void print_trace_legend(const struct diff_site *all)
{
    puts("Figures are means per call, of sums over its records, which are of taken branches only.");
    if (has_both(&all->cycles))
        puts("Cycles belong to the branch that ends their block. Those after a call's last record are left out.");
    if (!is_bounded(&all->records_per_call))
        puts("Where calls lost their oldest records, only the least that a figure can be is known.");
    else if (!is_bounded(&all->cycles))
        puts("A record's count of cycles saturated, so only the least that they can be is known.");
    if (has_margin(&all->records_per_call))
        puts("+/- is the 95% interval of a change, from how the calls differ (Welch's t-test).");
}

static void print_sampling_legend(const struct comparison *comparison)
{
    const bool has_repeats = recording_facts(comparison->recordings[0])->repeat_count > 1 &&
                             recording_facts(comparison->recordings[1])->repeat_count > 1;

    if (!comparison_has_costs(comparison))
        puts(
            "The records of A and B have neither cycles nor mispredict flags in common, so their shares are compared.");
    if (recording_facts(comparison->recordings[0])->call_stack ||
        recording_facts(comparison->recordings[1])->call_stack)
        puts("In a call stack, a record is a call that was still open, and belongs to the caller.");
    if (has_both(&comparison->all.cycles_in_all))
        puts("A row's cycles are those of the whole input, and belong to the branch that ends their block.");
    else if (has_both(&comparison->all.cycles))
        printf("Cycles are per %s, and belong to the branch that ends their block.\n",
               diff_unit_names[comparison->unit]);
    if (has_both(&comparison->all.mispredicts))
        printf(
            "Misses are of taken branches, %s%s. Their rate can rise while they fall, if fewer branches are taken.\n",
            comparison->unit != UNIT_TAKEN_BRANCH ? "per " : "in the whole of each input",
            comparison->unit != UNIT_TAKEN_BRANCH ? diff_unit_names[comparison->unit] : "");
    if (comparison->totals[TOTAL_CYCLES].doubt[0] + comparison->totals[TOTAL_CYCLES].doubt[1] > 0)
        puts("A repeat ended inside a call, and +/- allows for any part of that call.");
    if (has_both(&comparison->all.mispredicts) || comparison->unit == UNIT_CALL)
        puts("Cycles and misses that may be over 5% off are given as a range, which more samples narrow.");
    puts(has_repeats
             ? "+/- is the 95% interval of a change (Welch's t-test). Where repeats are too few, use repeat=5 or more."
             : "Noise is not known: that takes logs with repeats, such as repeat=5.");
}

void comparison_print_text(const struct comparison *comparison, const struct view *view)
{
    for (size_t side = 0; side < SIDES; side++)
        print_side(comparison, side);
    if (!comparison->of_traces)
        print_weighting(comparison);
    if (comparison->unit == UNIT_KILO_INSTRUCTION)
        puts("Too few calls returned to say which is faster: take more samples, or use a longer period.\n"
             "Figures per 1000 instructions rise when the same work is done in fewer.");
    print_totals(comparison);
    print_sites(comparison, view, false);
    print_sites(comparison, view, true);
    putchar('\n');
    if (comparison->of_traces)
        print_trace_legend(&comparison->all);
    else
        print_sampling_legend(comparison);
}
