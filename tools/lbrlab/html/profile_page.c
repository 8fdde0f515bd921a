#include "tools/lbrlab/html/profile_page.h"

#include <stdlib.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/html/arcs.h"

enum {
    MOST_HISTOGRAMS = 8,
    WIDEST_BAR = 90,
};

struct ranked_branch {
    const struct flow_branch *branch;
    uint64_t weight;
    size_t order;
};

struct profile_page {
    FILE *html;
    const struct flow *flow;
    const char *symbol;
    struct routines routines;
    size_t shown_routines;
};

static int compare_weights(const void *left_item, const void *right_item)
{
    const struct ranked_branch *left = left_item, *right = right_item;

    if (left->weight != right->weight)
        return compare_numbers(right->weight, left->weight);
    return compare_numbers(left->order, right->order);
}

static uint64_t branch_cycles(const struct flow_branch *branch)
{
    return cycle_tally_sum(&branch->cycles);
}

/* The branches whose weight is not 0, the greatest first, for the caller to free. */
static struct ranked_branch *rank_branches(const struct profile_page *page,
                                           uint64_t (*weight_of)(const struct flow_branch *), size_t *count)
{
    struct ranked_branch *ranked = allocate(page->flow->branch_count, sizeof *ranked);

    *count = 0;
    for (size_t i = 0; i < page->flow->branch_count; i++) {
        const struct flow_branch *branch = page->flow->branches[i];

        if (weight_of(branch) > 0 && (page->symbol == NULL || symbol_is_named(branch->from.symbol, page->symbol)))
            ranked[(*count)++] = (struct ranked_branch){.branch = branch, .weight = weight_of(branch), .order = i};
    }
    sort_array(ranked, *count, sizeof *ranked, compare_weights);
    return ranked;
}

/* A link, if the place is on the page. */
static void write_place(struct profile_page *page, const struct place *place, bool link)
{
    const char *text = place_text(place);
    size_t number = link ? 0 : page->shown_routines;

    while (number < page->shown_routines &&
           !place_within(place, &page->routines.items[number].start, page->routines.items[number].size))
        number++;
    if (number < page->shown_routines)
        markup(page->html, "<a href=\"#r%zu-%lx\" title=\"%s\">%s</a>", number, place->address, text, text);
    else
        markup(page->html, "<span title=\"%s\">%s</span>", text, text);
}

static void write_count_tile(FILE *html, uint64_t count, const char *caption)
{
    markup(html, "<div class=\"card\"><b>");
    write_count(html, count);
    markup(html, "</b>%s</div>", caption);
}

static void write_heading(struct profile_page *page, const struct recording_facts *facts, const struct strings *notes)
{
    const struct flow *flow = page->flow;
    const uint64_t flagged = flagged_count(flow->counts);
    FILE *html = page->html;

    markup(html, "<h1>%s</h1>\n<p class=\"hint\">%s%s%s</p>\n", facts->path, facts->event,
           facts->event[0] != '\0' && facts->cpu[0] != '\0' ? " on " : "", facts->cpu);
    for (size_t i = 0; i < notes->count; i++)
        markup(html, "<p class=\"notice\">%s</p>\n", notes->items[i]);
    markup(html, "<div class=\"tiles\">");
    write_count_tile(html, flow->samples, "samples");
    write_count_tile(html, flow->records, "records");
    write_count_tile(html, flow->branch_count, "distinct branches");
    if (flagged > 0)
        markup(html, "<div class=\"card\"><b>%.1f%%</b>of taken mispredicted</div>",
               percent_of(flow->counts[MISPREDICTED], flagged));
    if (flow->cycles > 0)
        write_count_tile(html, flow->cycles, "cycles in records");
    markup(html, "</div>\n");
}

static void write_branch(struct profile_page *page, const struct flow_branch *branch, uint64_t most)
{
    const uint64_t count = flow_branch_count(branch), missed = branch->counts[MISPREDICTED];
    const uint64_t flagged = flagged_count(branch->counts);
    FILE *html = page->html;
    struct cycle_histogram cycles = {0};

    markup(html, "<tr><td class=\"number\">%.2f%%</td><td><i class=\"bar %s\" style=\"width:%.0fpx\"></i></td>",
           percent_of(count, page->flow->records), mispredict_style(branch),
           1 + percent_of(count, most) * (double)WIDEST_BAR / 100);
    markup(html, "<td class=\"number\">");
    write_count(html, count);
    markup(html, "</td><td>%s</td><td class=\"name mono\">", lbrlab_class_name(branch->branch_class));
    write_place(page, &branch->from, true);
    markup(html, "</td><td class=\"name mono\">");
    write_place(page, &branch->to, false);
    markup(html, "</td><td class=\"name faint\">%s</td><td class=\"number\">",
           source_line_name(object_line(branch->from.object, branch->from.address)));
    if (flagged > 0)
        markup(html, "%.1f%%", percent_of(missed, flagged));
    cycle_histogram_add(&cycles, &branch->cycles, CYCLES_ALL);
    if (cycles.count > 0)
        markup(html, "</td><td class=\"number\">%u</td><td class=\"number\">%u", cycle_percentile(&cycles, 50),
               cycle_percentile(&cycles, 90));
    markup(html, "</td></tr>\n");
}

static void write_branches(struct profile_page *page, size_t top)
{
    size_t count;
    struct ranked_branch *ranked = rank_branches(page, flow_branch_count, &count);
    FILE *html = page->html;

    markup(html, "<h2>Hot branches</h2>\n<div class=\"card\"><table class=\"list branches\"><thead><tr>"
                 "<th class=\"number\">Share</th><th></th><th class=\"number\">Records</th><th>Class</th><th>From</th>"
                 "<th>To</th><th>Line</th><th class=\"number\">Mispredicted, of taken</th>");
    if (page->flow->cycles > 0)
        markup(html, "<th class=\"number\">Median cycles</th><th class=\"number\">90th</th>");
    markup(html, "</tr></thead><tbody>\n");
    for (size_t i = 0; i < count && i < top; i++)
        write_branch(page, ranked[i].branch, ranked->weight);
    markup(html, "</tbody></table>");
    if (count > top)
        markup(html, "<div class=\"hint\">The %zu hottest of %zu.</div>", top, count);
    markup(html, "</div>\n");
    free(ranked);
}

static void write_routines(struct profile_page *page, const struct listing_style *style, bool has_blocks)
{
    FILE *html = page->html;

    markup(html, "<h2>Code</h2>\n");
    if (page->shown_routines == 0) {
        markup(html, "<p class=\"hint\">There is no code to show. Name the binaries with --elf or --symfs.</p>\n");
        return;
    }
    markup(html, "<p class=\"hint\">An arc is a taken branch, as wide as it is frequent. ");
    write_mispredict_key(html);
    markup(html, "<br>%s</p>\n",
           has_blocks
               ? "Shading is block coverage. Joined is the share of the flow that came in at a target; Left, the "
                 "share that took a branch; Predicted, how often that was foreseen."
               : "There is no block coverage, since not every taken branch was recorded.");

    struct coverage_index index = coverage_index_of(page->flow);

    for (size_t i = 0; i < page->shown_routines; i++) {
        struct listing listing = make_listing(page->flow, &index, &page->routines.items[i], style);

        write_code(html, page->flow, &listing, i);
        listing_clear(&listing);
    }
    coverage_index_clear(&index);
    if (page->shown_routines < page->routines.count)
        markup(html, "<p class=\"hint\">The %zu hottest of %zu.</p>\n", page->shown_routines, page->routines.count);
}

static void write_histograms(struct profile_page *page)
{
    size_t count;
    struct ranked_branch *ranked = rank_branches(page, branch_cycles, &count);
    FILE *html = page->html;

    if (count > 0)
        markup(html, "<h2>Cycles</h2>\n<p class=\"hint\">Since the record before, for the branches that add up to most."
                     "<i class=\"key hot\"></i>mispredicted<i class=\"key cool\"></i>the rest</p>\n");
    markup(html, "<div class=\"grid\">\n");
    for (size_t i = 0; i < count && i < MOST_HISTOGRAMS; i++) {
        markup(html, "<section class=\"card\"><div class=\"caption mono\">");
        write_place(page, &ranked[i].branch->from, true);
        markup(html, "</div><div class=\"caption mono faint\">&rarr; ");
        write_place(page, &ranked[i].branch->to, false);
        markup(html, "</div><b>%.1f%%</b> of cycles", percent_of(ranked[i].weight, page->flow->cycles));
        write_histogram(html, &ranked[i].branch->cycles);
        markup(html, "</section>\n");
    }
    markup(html, "</div>\n");
    free(ranked);
}

bool profile_page_save(struct recording *recording, const struct profile_page_plan *plan, const char *path,
                       struct error *error)
{
    const struct recording_facts *facts = recording_facts(recording);
    struct profile_page page = {.flow = recording_flow(recording), .symbol = plan->symbol};
    struct fragment whole;

    page.routines = find_routines(page.flow, plan->symbol);
    page.shown_routines = page.routines.count < plan->most_routines ? page.routines.count : plan->most_routines;
    page_begin(&whole, "profile", facts->path);
    page.html = whole.stream;
    write_heading(&page, facts, plan->notes);
    write_branches(&page, plan->most_branches);
    write_routines(&page, &plan->style, facts->has_blocks);
    write_histograms(&page);
    free(page.routines.items);
    return page_end(&whole, path, error);
}
