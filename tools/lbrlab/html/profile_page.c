#include "tools/lbrlab/html/profile_page.h"

#include <stdlib.h>
#include <string.h>

#include "lib/verdict.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/html/arcs.h"
#include "tools/lbrlab/html/code.h"
#include "tools/lbrlab/html/histogram.h"

enum {
    DEFAULT_BRANCHES = 20,
    MOST_HISTOGRAMS = 8,
    WIDEST_BAR = 90,
};

struct ranked_branch {
    const struct flow_branch *branch;
    uint64_t weight;
    size_t order;
};

struct profile_page {
    struct markup markup;
    const struct flow *flow;
    const char *symbol;
    struct routines routines;
    size_t shown_routines;
};

static int compare_weights(const void *left_item, const void *right_item)
{
    const struct ranked_branch *left = left_item, *right = right_item;

    if (left->weight != right->weight)
        return left->weight > right->weight ? -1 : 1;
    return (left->order > right->order) - (left->order < right->order);
}

static uint64_t cycles_of(const struct flow_branch *branch)
{
    return branch->cycles.sums[0] + branch->cycles.sums[1];
}

/* The branches that weight_of anything, heaviest first, for the caller to free. */
static struct ranked_branch *rank_branches(const struct profile_page *page,
                                           uint64_t (*weight_of)(const struct flow_branch *), size_t *count)
{
    struct ranked_branch *ranked = must_have(calloc(page->flow->branch_count + 1, sizeof *ranked));

    *count = 0;
    for (size_t i = 0; i < page->flow->branch_count; i++) {
        const struct flow_branch *branch = page->flow->branches[i];

        if (weight_of(branch) > 0 && (page->symbol == NULL || symbol_is_named(branch->from.symbol, page->symbol)))
            ranked[(*count)++] = (struct ranked_branch){branch, weight_of(branch), i};
    }
    qsort(ranked, *count, sizeof *ranked, compare_weights);
    return ranked;
}

/* A link, if the place is on the page. */
static void write_place(struct profile_page *page, const struct place *place, bool link)
{
    char *text = place_text(place);
    size_t number = link ? 0 : page->shown_routines;

    while (number < page->shown_routines &&
           !place_within(place, &page->routines.items[number].start, page->routines.items[number].size))
        number++;
    if (number < page->shown_routines)
        html(&page->markup, "<a href=\"#r%zu-%lx\" title=\"%s\">%s</a>", number, place->address, text, text);
    else
        html(&page->markup, "<span title=\"%s\">%s</span>", text, text);
    free(text);
}

static void write_count_tile(struct markup *markup, uint64_t count, const char *caption)
{
    html(markup, "<div class=\"card\"><b>");
    html_count(markup, count);
    html(markup, "</b>%s</div>", caption);
}

static void write_heading(struct profile_page *page, struct recording *recording)
{
    const struct recording_facts *facts = recording_facts(recording);
    const struct strings *notes = recording_notes(recording);
    const struct flow *flow = page->flow;
    const uint64_t flagged = flow->counts[PREDICTED] + flow->counts[MISPREDICTED];
    struct markup *markup = &page->markup;

    html(markup, "<h1>%s</h1>\n<p class=\"hint\">%s%s%s</p>\n", facts->path, facts->event,
         facts->event[0] != '\0' && facts->cpu[0] != '\0' ? " on " : "", facts->cpu);
    for (size_t i = 0; i < notes->count; i++)
        html(markup, "<p class=\"notice\">%s</p>\n", notes->items[i]);
    html(markup, "<div class=\"tiles\">");
    write_count_tile(markup, flow->samples, "samples");
    write_count_tile(markup, flow->records, "records");
    write_count_tile(markup, flow->branch_count, "distinct branches");
    if (flagged > 0)
        html(markup, "<div class=\"card\"><b>%.1f%%</b>of taken mispredicted</div>",
             percent_of(flow->counts[MISPREDICTED], flagged));
    if (flow->cycles > 0)
        write_count_tile(markup, flow->cycles, "cycles in records");
    html(markup, "</div>\n");
}

static void write_branch(struct profile_page *page, const struct flow_branch *branch, uint64_t most)
{
    const uint64_t count = flow_branch_count(branch), missed = branch->counts[MISPREDICTED];
    const uint64_t flagged = missed + branch->counts[PREDICTED];
    const struct source_line line = object_line(branch->from.object, branch->from.address);
    struct markup *markup = &page->markup;
    struct cycle_histogram cycles = {0};

    html(markup, "<tr><td class=\"number\">%.2f%%</td><td><i class=\"bar %s\" style=\"width:%.0fpx\"></i></td>",
         percent_of(count, page->flow->records), mispredict_style(branch),
         1 + percent_of(count, most) * (double)WIDEST_BAR / 100);
    html(markup, "<td class=\"number\">");
    html_count(markup, count);
    html(markup, "</td><td>%s</td><td class=\"name mono\">", lbrlab_class_name(branch->branch_class));
    write_place(page, &branch->from, true);
    html(markup, "</td><td class=\"name mono\">");
    write_place(page, &branch->to, false);
    html(markup, "</td><td class=\"name faint\">");
    if (line.file != NULL)
        html(markup, "%s:%u", basename(line.file), line.number);
    html(markup, "</td><td class=\"number\">");
    if (flagged > 0)
        html(markup, "%.1f%%", percent_of(missed, flagged));
    cycle_histogram_add(&cycles, &branch->cycles, CYCLES_ALL);
    if (cycles.count > 0)
        html(markup, "</td><td class=\"number\">%u</td><td class=\"number\">%u", cycle_percentile(&cycles, 50),
             cycle_percentile(&cycles, 90));
    html(markup, "</td></tr>\n");
}

static void write_branches(struct profile_page *page, size_t top)
{
    size_t count;
    struct ranked_branch *ranked = rank_branches(page, flow_branch_count, &count);
    struct markup *markup = &page->markup;

    html(markup, "<h2>Hot branches</h2>\n<div class=\"card\"><table class=\"list branches\"><thead><tr>"
                 "<th class=\"number\">Share</th><th></th><th class=\"number\">Records</th><th>Class</th><th>From</th>"
                 "<th>To</th><th>Line</th><th class=\"number\">Mispredicted, of taken</th>");
    if (page->flow->cycles > 0)
        html(markup, "<th class=\"number\">Median cycles</th><th class=\"number\">90th</th>");
    html(markup, "</tr></thead><tbody>\n");
    for (size_t i = 0; i < count && i < top; i++)
        write_branch(page, ranked[i].branch, ranked->weight);
    html(markup, "</tbody></table>");
    if (count > top)
        html(markup, "<div class=\"hint\">The %zu hottest of %zu.</div>", top, count);
    html(markup, "</div>\n");
    free(ranked);
}

static void write_routines(struct profile_page *page, const struct listing_style *style, bool has_blocks)
{
    struct markup *markup = &page->markup;

    html(markup, "<h2>Code</h2>\n");
    if (page->shown_routines == 0) {
        html(markup, "<p class=\"hint\">There is no code to show. Name the binaries with --elf or --symfs.</p>\n");
        return;
    }
    html(markup, "<p class=\"hint\">An arc is a taken branch, as wide as it is frequent. ");
    write_mispredict_key(markup);
    html(markup, "<br>%s</p>\n",
         has_blocks ? "Shading is block coverage. Joined is the share of the flow that came in at a target; Left, the "
                      "share that took a branch; Predicted, how often that was foreseen."
                    : "There is no block coverage, since not every taken branch was recorded.");

    struct coverage_index index = coverage_index_of(page->flow);

    for (size_t i = 0; i < page->shown_routines; i++) {
        struct listing listing = make_listing(page->flow, &index, &page->routines.items[i], style);

        write_code(markup, page->flow, &listing, i);
        listing_clear(&listing);
    }
    coverage_index_clear(&index);
    if (page->shown_routines < page->routines.count)
        html(markup, "<p class=\"hint\">The %zu hottest of %zu.</p>\n", page->shown_routines, page->routines.count);
}

static void write_histograms(struct profile_page *page)
{
    size_t count;
    struct ranked_branch *ranked = rank_branches(page, cycles_of, &count);
    struct markup *markup = &page->markup;

    if (count > 0)
        html(markup, "<h2>Cycles</h2>\n<p class=\"hint\">Since the record before, for the branches that add up to most."
                     "<i class=\"key hot\"></i>mispredicted<i class=\"key cool\"></i>the rest</p>\n");
    html(markup, "<div class=\"grid\">\n");
    for (size_t i = 0; i < count && i < MOST_HISTOGRAMS; i++) {
        html(markup, "<section class=\"card\"><div class=\"caption mono\">");
        write_place(page, &ranked[i].branch->from, true);
        html(markup, "</div><div class=\"caption mono faint\">&rarr; ");
        write_place(page, &ranked[i].branch->to, false);
        html(markup, "</div><b>%.1f%%</b> of cycles", percent_of(ranked[i].weight, page->flow->cycles));
        write_histogram(markup, &ranked[i].branch->cycles);
        html(markup, "</section>\n");
    }
    html(markup, "</div>\n");
    free(ranked);
}

static bool spares_inputs(const struct view_options *options)
{
    for (size_t i = 0; i < options->elf_count; i++) {
        if (!page_spares(options->html, options->elf_paths[i]))
            return false;
    }
    return page_spares(options->html, options->inputs[0]);
}

int html_write_annotated(struct recording *recording, const struct view_options *options,
                         const struct listing_style *style)
{
    if (!spares_inputs(options))
        return EXIT_USAGE;

    struct profile_page page = {.flow = recording_flow(recording), .symbol = options->symbol};
    const size_t top_routines = options->top > 0 ? options->top : LISTING_DEFAULT_ROUTINES;

    page.routines = find_routines(page.flow, options->symbol);
    page.shown_routines = page.routines.count < top_routines ? page.routines.count : top_routines;
    page_begin(&page.markup, "profile", recording_facts(recording)->path);
    write_heading(&page, recording);
    write_branches(&page, options->top > 0 ? options->top : DEFAULT_BRANCHES);
    write_routines(&page, style, recording_facts(recording)->has_blocks);
    write_histograms(&page);
    free(page.routines.items);
    return page_save(&page.markup, options->html) ? EXIT_SUCCESS : verdict_exit_status(VERDICT_BROKEN);
}

int html_write_profile(struct recording *recording, const struct view_options *options)
{
    return html_write_annotated(recording, options, &(struct listing_style){0});
}
