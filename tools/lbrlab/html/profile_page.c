#include "tools/lbrlab/html/profile_page.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/common/safe_text.h"
#include "tools/lbrlab/html/arcs.h"
#include "tools/lbrlab/html/code.h"
#include "tools/lbrlab/profile/totals.h"
#include "tools/lbrlab/profile/weighting.h"

enum {
    MOST_ROWS = 1000, /* of a table */
    LONGEST_TOOLTIP = 400,
    MOST_HISTOGRAMS = 8,
    MOST_TARGETS = 8,
    WIDEST_BAR = 90,
};

struct profile_page {
    FILE *html;
    const struct recording_facts *facts;
    const struct flow *flow;
    const struct profile_page_plan *plan;
    struct code_section code;
};

static struct ranking rank(const struct profile_page *page, enum grouping grouping, enum rank_order order, size_t most)
{
    return rank_branches(page->flow, (struct rank_request){.grouping = grouping,
                                                           .order = order,
                                                           .symbol = page->plan->symbol,
                                                           .most = MIN(most, MOST_ROWS)});
}

/* If the name does not fit, the browser cuts that and not the offset. The tooltip has more of a long name. */
static void write_place(struct profile_page *page, const struct place *place, bool link)
{
    const char *text = place_text(place), *offset = strrchr(text, '+');
    const char *name = place->symbol != NULL ? symbol_name(place->symbol) : text;
    size_t number;

    offset = offset != NULL && text_starts_with(offset, "+0x") ? offset : "";
    link = link && code_section_has_row(&page->code, place, &number);
    if (link)
        markup(page->html, "<a href=\"#r%zu-%lx\"", number, place->address);
    else
        markup(page->html, "<span");
    markup(page->html, " class=\"place\" title=\"%s\"><span>%s</span>%s</%s>",
           intern_format("%.*s", (int)length_within(name, LONGEST_TOOLTIP), name),
           intern_format("%.*s", (int)(strlen(text) - strlen(offset)), text), offset, link ? "a" : "span");
}

static void write_count_tile(FILE *html, uint64_t count, const char *caption)
{
    markup(html, "<div class=\"card\"><b>");
    write_count(html, count);
    markup(html, "</b>%s</div>", caption);
}

static void write_heading(struct profile_page *page)
{
    const struct recording_facts *facts = page->facts;
    const struct strings *notes = page->plan->notes;
    const struct flow *flow = page->flow;
    FILE *html = page->html;

    markup(html, "<h1>%s</h1>\n<p class=\"hint\">%s%s%s</p>\n", facts->path, facts->event,
           facts->event[0] != '\0' && facts->cpu[0] != '\0' ? " on " : "", facts->cpu);
    for (size_t i = 0; i < notes->count; i++)
        markup(html, "<p class=\"notice\">%s</p>\n", notes->items[i]);
    markup(html, "<div class=\"tiles\">");
    write_count_tile(html, flow->samples, "samples");
    write_count_tile(html, flow->records, "records");
    write_count_tile(html, flow->branch_count, "distinct branches");
    if (flagged_count(flow->counts) > 0 && has_mispredict_rates(facts, flow))
        markup(html, "<div class=\"card\"><b>%.1f%%</b>of taken mispredicted</div>",
               share_of(flow->weights.taken[MISPREDICTED], flagged_weight(&flow->weights)));
    if (flow->weights.lost > 0 && flow_has_cycle_shares(flow))
        markup(html, "<div class=\"card\"><b>%.1f%%</b>of cycles lost to those</div>",
               share_of(flow->weights.lost, flow->weights.cycles));
    if (flow->cycles > 0)
        write_count_tile(html, flow->cycles, "cycles in records");
    markup(html, "</div>\n<p class=\"hint\">%s</p>\n", weighting_sentence(flow->weighting));
}

/* Two cells: the share, and a bar of it beside the greatest in the table. */
static void write_share(FILE *html, const struct flow_branch *branch, double part, double whole, double most)
{
    markup(html, "<td class=\"number\">%.2f%%</td><td><i class=\"bar %s\" style=\"width:%.0fpx\"></i></td>",
           share_of(part, whole), mispredict_style(branch), 1 + share_of(part, most) * (double)WIDEST_BAR / 100);
}

static void write_count_cell(FILE *html, uint64_t count)
{
    markup(html, "<td class=\"number\">");
    write_count(html, count);
    markup(html, "</td>");
}

/* Every table has these, after its own first columns. */
static void write_branch_cells(struct profile_page *page, const struct flow_branch *branch)
{
    const char *line = source_line_name(object_line(branch->from.object, branch->from.address));
    FILE *html = page->html;

    markup(html, "<td>%s</td><td class=\"name mono\">", lbrlab_class_name(branch->branch_class));
    write_place(page, &branch->from, true);
    markup(html, "</td><td class=\"name mono to\">");
    write_place(page, &branch->to, false);
    markup(html, "</td><td class=\"name faint\" title=\"%s\">%s</td><td class=\"number rate\">", line, line);
    if (flagged_weight(&branch->weights) > 0 && has_mispredict_rates(page->facts, page->flow))
        markup(html, "%.1f%%", share_of(branch->weights.taken[MISPREDICTED], flagged_weight(&branch->weights)));
    markup(html, "</td>");
}

/* The caller may add headers, and goes on with the body. */
static void begin_table(FILE *html, const char *heading, const char *style, const char *share, const char *count)
{
    markup(html,
           "<h2>%s</h2>\n<div class=\"card\"><table class=\"list ranking %s\"><thead><tr><th "
           "class=\"number\">%s</th><th></th>"
           "<th class=\"number\">%s</th><th>Class</th><th class=\"name\">From</th>"
           "<th class=\"name\">To</th><th class=\"name faint\">Line</th>"
           "<th class=\"number rate\">Mispredicted, of taken</th>",
           heading, style, share, count);
}

static void end_table(FILE *html, struct ranking *ranking)
{
    markup(html, "</tbody></table>");
    if (ranking->count < ranking->total)
        markup(html, "<div class=\"hint\">The first %zu of %zu.</div>", ranking->count, ranking->total);
    markup(html, "</div>\n");
    ranking_clear(ranking);
}

static double most_taken(const struct ranking *ranking)
{
    double most = 0;

    for (size_t i = 0; i < ranking->count; i++)
        most = fmax(most, total_weight(&ranking->groups[i].weights));
    return most;
}

static void write_branches(struct profile_page *page, enum rank_order order)
{
    struct ranking ranking = rank(page, GROUP_NONE, order, page->plan->most_branches);
    const double most = most_taken(&ranking);
    FILE *html = page->html;

    begin_table(html, order == RANK_CYCLES ? "Branches by the cycles before them" : "Hot branches", "branches", "Share",
                "Records");
    if (page->flow->cycles > 0)
        markup(html, "<th class=\"number\">Median cycles</th><th class=\"number\">90th</th>");
    markup(html, "</tr></thead><tbody>\n");
    for (size_t i = 0; i < ranking.count; i++) {
        const struct flow_branch *branch = ranking.groups[i].branches[0];
        struct cycle_histogram cycles = {0};

        markup(html, "<tr>");
        write_share(html, branch, total_weight(&branch->weights), total_weight(&page->flow->weights), most);
        write_count_cell(html, flow_branch_count(branch));
        write_branch_cells(page, branch);
        cycle_histogram_add_own(&cycles, &branch->cycles);
        if (cycles.count > 0)
            markup(html, "<td class=\"number\">%u</td><td class=\"number\">%u</td>", cycle_percentile(&cycles, 50),
                   cycle_percentile(&cycles, 90));
        markup(html, "</tr>\n");
    }
    end_table(html, &ranking);
}

static void write_mispredicts(struct profile_page *page, enum rank_order order)
{
    const struct flow *flow = page->flow;
    struct ranking ranking = rank(page, GROUP_NONE, order, page->plan->most_branches);
    FILE *html = page->html;
    double most = 0;
    bool has_borrowed_cost = false;

    if (ranking.count == 0) {
        ranking_clear(&ranking);
        return;
    }
    for (size_t i = 0; i < ranking.count; i++)
        most = fmax(most, ranking.groups[i].weights.taken[MISPREDICTED]);
    begin_table(html,
                order == RANK_LOST && flow->weights.lost > 0 ? "Mispredicts that lose most cycles"
                                                             : "Branches that mispredict most",
                "mispredicts", "Of all misses", "Misses");
    if (flow->weights.lost > 0)
        markup(html, "<th class=\"number\">Cycles a miss</th>");
    if (flow->weights.lost > 0 && flow_has_cycle_shares(flow))
        markup(html, "<th class=\"number\">Lost, of all cycles</th>");
    markup(html, "</tr></thead><tbody>\n");
    for (size_t i = 0; i < ranking.count; i++) {
        const struct flow_branch *branch = ranking.groups[i].branches[0];
        uint32_t cost;
        const bool has_cost = flow->weights.lost > 0 && branch_miss_cost(branch, &cost);

        has_borrowed_cost |= !has_cost && branch->weights.lost > 0;
        markup(html, "<tr>");
        write_share(html, branch, branch->weights.taken[MISPREDICTED], flow->weights.taken[MISPREDICTED], most);
        write_count_cell(html, branch->counts[MISPREDICTED]);
        write_branch_cells(page, branch);
        if (has_cost)
            write_count_cell(html, cost);
        if (has_cost && flow_has_cycle_shares(flow))
            markup(html, "<td class=\"number\">%.2f%%</td>", share_of(branch->weights.lost, flow->weights.cycles));
        markup(html, "</tr>\n");
    }
    end_table(html, &ranking);
    if (has_borrowed_cost && order == RANK_LOST)
        markup(html,
               "<p class=\"hint\">A branch whose cost is not known is ranked at the mean cost of the others.</p>\n");
}

static void write_indirect(struct profile_page *page)
{
    struct ranking ranking = rank(page, GROUP_INDIRECT_SITE, page->plan->order, page->plan->most_branches);
    FILE *html = page->html;

    if (ranking.count == 0) {
        ranking_clear(&ranking);
        return;
    }
    begin_table(html, "Where indirect branches go", "targets", "Goes there", "Records");
    markup(html, "</tr></thead><tbody>\n");
    for (const struct branch_group *site = ranking.groups; site < ranking.groups + ranking.count; site++) {
        const double taken = total_weight(&site->weights);

        for (size_t i = 0; i < site->branch_count && i < MOST_TARGETS; i++) {
            markup(html, "<tr>");
            write_share(html, site->branches[i], total_weight(&site->branches[i]->weights), taken, taken);
            write_count_cell(html, flow_branch_count(site->branches[i]));
            write_branch_cells(page, site->branches[i]);
            markup(html, "</tr>\n");
        }
        if (site->branch_count > MOST_TARGETS)
            markup(html, "<tr><td colspan=\"5\"></td><td class=\"faint\" colspan=\"3\">and %zu more</td></tr>\n",
                   site->branch_count - MOST_TARGETS);
    }
    end_table(html, &ranking);
}

/* The table that was asked for comes first. */
static void write_tables(struct profile_page *page)
{
    const enum rank_order order = page->plan->order;

    if (order == RANK_MISPREDICTS || order == RANK_LOST) {
        write_mispredicts(page, order);
        write_branches(page, RANK_TAKEN);
    } else {
        write_branches(page, order);
        write_mispredicts(page, RANK_LOST);
    }
    write_indirect(page);
}

static void write_histograms(struct profile_page *page)
{
    struct ranking ranking = rank(page, GROUP_NONE, RANK_CYCLES, MOST_HISTOGRAMS);
    FILE *html = page->html;

    if (ranking.count > 0 && ranking.groups[0].weights.cycles > 0)
        markup(html, "<h2>Cycles</h2>\n<p class=\"hint\">Since the record before, for the branches that add up to most."
                     "<i class=\"key hot\"></i>after a mispredict<i class=\"key cool\"></i>the rest</p>\n");
    markup(html, "<div class=\"grid\">\n");
    for (size_t i = 0; i < ranking.count && ranking.groups[i].weights.cycles > 0; i++) {
        const struct flow_branch *branch = ranking.groups[i].branches[0];

        markup(html, "<section class=\"card\"><div class=\"caption mono\">");
        write_place(page, &branch->from, true);
        markup(html, "</div><div class=\"caption mono faint\">&rarr; ");
        write_place(page, &branch->to, false);
        markup(html, "</div>");
        if (flow_has_cycle_shares(page->flow))
            markup(html, "<b>%.1f%%</b> of cycles", share_of(branch->weights.cycles, page->flow->weights.cycles));
        write_histogram(html, &branch->cycles);
        markup(html, "</section>\n");
    }
    markup(html, "</div>\n");
    ranking_clear(&ranking);
}

bool profile_page_save(struct recording *recording, const struct profile_page_plan *plan, const char *path,
                       struct error *error)
{
    const struct recording_facts *facts = recording_facts(recording);
    struct profile_page page = {.facts = facts, .flow = recording_flow(recording), .plan = plan};
    struct fragment whole;

    code_section_make(&page.code, page.flow,
                      &(struct code_request){.symbol = plan->symbol,
                                             .most_routines = plan->most_routines,
                                             .style = plan->style,
                                             .has_blocks = facts->has_blocks});
    page_begin(&whole, "profile", facts->path);
    page.html = whole.stream;
    write_heading(&page);
    write_tables(&page);
    fwrite(page.code.markup.bytes, 1, page.code.markup.size, page.html);
    write_histograms(&page);
    code_section_clear(&page.code);
    return page_end(&whole, path, error);
}
