/* The annotated code on a profile's page. */
#include <stdlib.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/html/arcs.h"
#include "tools/lbrlab/html/profile_page.h"

enum {
    CONTEXT_LINES = 3, /* kept on each side of code that ran */
    SHORTEST_FOLD = 4,
};

struct code_layout {
    size_t *rows; /* by line; the lines of a fold share a row */
    size_t row_count;
    bool has_source;
};

static bool *find_lines_that_ran(const struct listing *listing)
{
    bool *ran = allocate(listing->count, sizeof *ran);

    for (size_t i = 0; i < listing->count; i++) {
        const struct listing_line *line = &listing->lines[i];

        ran[i] |= line->coverage.blocks > 0 || line->samples > 0 || line->records > 0;
        for (size_t branch = 0; branch < line->branch_count; branch++) {
            const struct listing_line *target = listing_find(listing, &line->branches[branch]->to);

            if (target != NULL)
                ran[target - listing->lines] = true;
        }
    }
    return ran;
}

static struct code_layout lay_out(const struct listing *listing)
{
    struct code_layout layout = {.rows = allocate(listing->count, sizeof *layout.rows)};
    bool *ran = find_lines_that_ran(listing);

    for (size_t first = 0, end = 0; first < listing->count; first = end) {
        while (end < listing->count && ran[end] == ran[first])
            end++;

        const bool folds = !ran[first] && end - first >= 2 * CONTEXT_LINES + SHORTEST_FOLD;

        for (size_t i = first; i < end; i++) {
            const bool joins_fold = folds && i > first + CONTEXT_LINES && i < end - CONTEXT_LINES;

            layout.rows[i] = joins_fold ? layout.row_count - 1 : layout.row_count++;
            layout.has_source |= listing->lines[i].opens_source;
        }
    }
    free(ran);
    return layout;
}

static void write_margin(FILE *page, const struct listing *listing, const struct code_layout *layout)
{
    struct arc *arcs = NULL;
    size_t count = 0;

    for (size_t i = 0; i < listing->count; i++) {
        const struct listing_line *line = &listing->lines[i];

        for (size_t branch = 0; branch < line->branch_count; branch++) {
            const struct listing_line *target = listing_find(listing, &line->branches[branch]->to);

            APPEND(arcs, count,
                   (struct arc){.branch = line->branches[branch],
                                .from_row = layout->rows[i],
                                .to_row = target != NULL ? layout->rows[target - listing->lines] : ARC_LEAVES});
        }
    }
    write_arcs(page, arcs, count, layout->row_count);
    free(arcs);
}

static void write_share(FILE *page, const char *sign, uint64_t part, uint64_t whole, bool shown)
{
    if (shown)
        markup(page, "<td class=\"number\" title=\"%lu of %lu\">%s%.2f%%</td>", part, whole, sign,
               percent_of(part, whole));
    else
        markup(page, "<td></td>");
}

/* The cell has the text of the nearest own line, and its tooltip every line that this one was inlined through. */
static void write_source(FILE *page, const struct listing *listing, const struct listing_line *line)
{
    markup(page, "<td class=\"source\">");
    if (line->opens_source) {
        struct source_line frame = line->source;

        markup(page, "<div title=\"%s:%u %s", frame.file, frame.number, listing_source_text(listing, frame));
        while (frame.inlined != NULL) {
            frame = source_line_caller(frame);
            markup(page, "\ninlined into %s %s", source_line_alone(frame), listing_source_text(listing, frame));
        }
        markup(page, "\"><span class=\"faint\">%s</span> %s</div>", source_line_name(line->source),
               listing_source_text(listing, source_line_own(line->source)));
    }
    markup(page, "</td>");
}

static void write_cells(FILE *page, const struct listing *listing, const struct listing_line *line)
{
    const struct coverage *coverage = &line->coverage;

    markup(page, "<td class=\"faint\">%lx</td><td><div>%s</div></td>", line->place.address, line->assembly);
    write_share(page, "", line->period, listing->routine->period, line->period > 0);
    write_share(page, "+", coverage->entered, coverage->at_next_branch, coverage->entered > 0);
    write_share(page, "-", coverage->taken, coverage->blocks, coverage->taken > 0);
    write_share(page, "", coverage->predicted, coverage->flagged, coverage->flagged > 0);
}

static void write_rows(FILE *page, const struct flow *flow, const struct listing *listing,
                       const struct code_layout *layout, size_t number)
{
    for (size_t i = 0, end = 0; i < listing->count; i = end) {
        const struct listing_line *line = &listing->lines[i];
        const bool opens_block = line->coverage.entered > 0 || (i > 0 && line[-1].records > 0);

        while (end < listing->count && layout->rows[end] == layout->rows[i])
            end++;
        if (end - i > 1) {
            markup(page, "<tr class=\"cold\"><td></td><td colspan=\"5\">&hellip; %zu instructions not seen</td></tr>\n",
                   end - i);
            continue;
        }
        markup(page, "<tr id=\"r%zu-%lx\" class=\"%s %s\" style=\"--heat:%.2f\">", number, line->place.address,
               listing->most_blocks > 0 && line_heat(listing, line) == HEAT_COLD ? "cold" : "",
               opens_block ? "start" : "", percent_of(line->coverage.blocks, listing->most_blocks) / 100);
        write_cells(page, listing, line);
        if (flow->cycles > 0)
            markup(page, "<td class=\"number\">%s</td><td class=\"number\">%s</td>", line_cycles_text(line),
                   line_ipc_text(line));
        if (layout->has_source)
            write_source(page, listing, line);
        markup(page, "</tr>\n");
    }
}

static void write_heading(FILE *page, const struct flow *flow, const struct listing *listing)
{
    const struct routine *routine = listing->routine;

    markup(page, "<h3>%s <span class=\"hint\">in %s: %.1f%% of samples, %.1f%% of records", routine_name(routine),
           object_name(routine->start.object), percent_of(routine->period, flow->period),
           percent_of(routine->records, flow->records));
    if (listing->cycles > 0)
        markup(page, ", IPC %.2f", ratio_of(listing->instructions, listing->cycles));
    markup(page, "</span></h3>\n");
    for (size_t i = 0; i < listing->note_count; i++)
        markup(page, "<p class=\"notice\">%s</p>\n", listing->notes[i]);
}

void write_code(FILE *page, const struct flow *flow, const struct listing *listing, size_t number)
{
    static const char *const figures[] = {"Samples", "Joined", "Left", "Predicted", "Cycles", "IPC"};
    const struct code_layout layout = lay_out(listing);

    markup(page, "<section class=\"card\">");
    write_heading(page, flow, listing);
    markup(page, "<div class=\"listing\">");
    write_margin(page, listing, &layout);
    markup(page, "<table><thead><tr><th>Address</th><th>Code</th>");
    for (size_t i = 0; i < COUNT_OF(figures) - (flow->cycles > 0 ? 0 : 2); i++)
        markup(page, "<th class=\"number\">%s</th>", figures[i]);
    if (layout.has_source)
        markup(page, "<th>Source</th>");
    markup(page, "</tr></thead><tbody>\n");
    write_rows(page, flow, listing, &layout, number);
    markup(page, "</tbody></table></div>\n");
    if (listing->cut)
        markup(page, "<p class=\"hint\">The rest is not in the file, or is past the limit of %d bytes.</p>\n",
               LISTING_MAX_BYTES);
    markup(page, "</section>\n");
    free(layout.rows);
}
