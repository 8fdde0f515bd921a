#include "tools/lbrlab/html/code.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/html/layout.h"

enum { WIDEST_CODE = 42 }; /* as in page.css */

struct anchor {
    struct anchor_key {
        const struct object_file *object;
        uint64_t address;
    } key;
    size_t number;
};

static void write_share(FILE *page, const char *sign, uint64_t part, uint64_t whole, bool shown)
{
    if (shown)
        markup(page, "<td class=\"number\" title=\"%lu of %lu\">%s%.2f%%</td>", part, whole, sign,
               percent_of(part, whole));
    else
        markup(page, "<td></td>");
}

/* The cell has the nearest own line, with the library's function that was inlined there. Its tooltip has the rest. */
static void write_source(FILE *page, const struct listing *listing, const struct listing_line *line, bool follows_fold)
{
    markup(page, "<td class=\"source\">");
    if (line->opens_source || (follows_fold && line->source.file != NULL)) {
        const struct source_line own = source_line_own(line->source);
        struct source_line frame = line->source;

        markup(page, "<div title=\"%s:%u %s", frame.file, frame.number, listing_source_text(listing, frame));
        while (frame.inlined != NULL) {
            frame = source_line_caller(frame);
            markup(page, "\ninlined into %s %s", source_line_alone(frame), listing_source_text(listing, frame));
        }
        markup(page, "\"><span class=\"faint\">%s</span> %s", source_line_alone(own),
               listing_source_text(listing, own));
        if (line->source.inlined != NULL && !source_line_equal(own, line->source))
            markup(page, "  <span class=\"faint\">inlined %s</span>", short_name(line->source.inlined->function));
        markup(page, "</div>");
    }
    markup(page, "</td>");
}

static void write_cells(FILE *page, const struct listing *listing, const struct listing_line *line)
{
    const struct coverage *coverage = &line->coverage;

    markup(page, "<td class=\"faint\">%lx</td><td><div", line->place.address);
    if (strlen(line->assembly) > WIDEST_CODE)
        markup(page, " title=\"%s\"", line->assembly);
    markup(page, ">%s</div></td>", line->assembly);
    write_share(page, "", line->period, listing->routine->period, line->period > 0);
    write_share(page, "+", coverage->entered, coverage->at_next_branch, coverage->entered > 0);
    write_share(page, "-", coverage->taken, coverage->blocks, coverage->taken > 0);
    write_share(page, "", coverage->predicted, coverage->flagged, coverage->flagged > 0);
}

static void write_rows(struct code_section *section, const struct flow *flow, const struct listing *listing,
                       const struct code_layout *layout, size_t number)
{
    FILE *page = section->markup.stream;

    for (size_t i = 0, end = 0; i < listing->count; i = end) {
        const struct listing_line *line = &listing->lines[i];
        const bool opens_block = line->coverage.entered > 0 || (i > 0 && line[-1].records > 0);

        while (end < listing->count && layout->rows[end] == layout->rows[i])
            end++;
        if (end - i > 1) {
            markup(page, "<tr class=\"cold\"><td></td><td colspan=\"5\">&hellip; %zu instructions not %s</td></tr>\n",
                   end - i, layout->folds_lines_that_ran ? "shown" : "seen");
            continue;
        }
        if (line->branch_count > 0) {
            const struct anchor_key key = {.object = line->place.object, .address = line->place.address};

            ((struct anchor *)key_map_get(&section->anchors, &key, NULL))->number = number;
        }
        markup(page, "<tr id=\"r%zu-%lx\" class=\"%s %s\" style=\"--heat:%.2f\">", number, line->place.address,
               listing->most_blocks > 0 && line_heat(listing, line) == HEAT_COLD ? "cold" : "",
               opens_block ? "start" : "", percent_of(line->coverage.blocks, listing->most_blocks) / 100);
        write_cells(page, listing, line);
        if (flow->cycles > 0)
            markup(page, "<td class=\"number\">%s</td><td class=\"number\">%s</td>", line_cycles_text(line),
                   line_ipc_text(line));
        if (layout->has_source)
            write_source(page, listing, line, i > 1 && layout->rows[i - 1] == layout->rows[i - 2]);
        markup(page, "</tr>\n");
    }
}

static void write_heading(FILE *page, const struct flow *flow, const struct listing *listing)
{
    const struct routine *routine = listing->routine;
    const char *name = routine_name(routine);

    markup(page, "<h3>%s <span class=\"hint\">in %s: %.1f%% of samples, %.1f%% of records", short_name(name),
           object_name(routine->start.object), percent_of(routine->period, flow->period),
           percent_of(routine->records, flow->records));
    if (listing->cycles > 0)
        markup(page, ", IPC %.2f", listing->instructions / listing->cycles);
    markup(page, "</span></h3>\n");
    if (!text_equal(name, short_name(name)))
        markup(page, "<details class=\"hint\"><summary>Whole name</summary><pre>%s</pre></details>\n", name);
    for (size_t i = 0; i < listing->note_count; i++)
        markup(page, "<p class=\"notice\">%s</p>\n", listing->notes[i]);
}

static void write_routine(struct code_section *section, const struct flow *flow, const struct listing *listing,
                          size_t number)
{
    static const char *const figures[] = {"Samples", "Joined", "Left", "Predicted", "Cycles", "IPC"};
    struct code_layout layout = lay_out_code(listing);
    FILE *page = section->markup.stream;

    markup(page, "<section class=\"card\">");
    write_heading(page, flow, listing);
    if (layout.arcs_left_out > 0 || layout.folds_lines_that_ran)
        markup(page,
               "<p class=\"notice\">This has only the hottest instructions, and the %zu hottest of %zu branches; "
               "lbrlab annotate prints all.</p>\n",
               layout.arc_count, layout.arc_count + layout.arcs_left_out);
    markup(page, "<div class=\"listing\">");
    write_arcs(page, layout.arcs, layout.arc_count, layout.row_count);
    markup(page, "<table><thead><tr><th>Address</th><th>Code</th>");
    for (size_t i = 0; i < COUNT_OF(figures) - (flow->cycles > 0 ? 0 : 2); i++)
        markup(page, "<th class=\"number\">%s</th>", figures[i]);
    if (layout.has_source)
        markup(page, "<th>Source</th>");
    markup(page, "</tr></thead><tbody>\n");
    write_rows(section, flow, listing, &layout, number);
    markup(page, "</tbody></table></div>\n");
    if (listing->cut)
        markup(page, "<p class=\"hint\">The rest is not in the file, or is past the limit of %d bytes.</p>\n",
               LISTING_MAX_BYTES);
    markup(page, "</section>\n");
    code_layout_clear(&layout);
}

static void write_key(FILE *page, bool has_blocks)
{
    markup(page, "<p class=\"hint\">An arc is a taken branch, as wide as it is frequent. ");
    write_mispredict_key(page);
    markup(page, "<br>%s</p>\n",
           has_blocks
               ? "Shading is block coverage. Joined is the share of the flow that came in at a target; Left, the "
                 "share that took a branch; Predicted, how often that was foreseen."
               : "There is no block coverage, since not every taken branch was recorded.");
}

static void write_routines(struct code_section *section, const struct flow *flow, const struct routines *routines,
                           const struct code_request *request)
{
    struct coverage_index index = coverage_index_of(flow);
    FILE *page = section->markup.stream;
    size_t shown = 0;

    write_key(page, request->has_blocks);
    for (; shown < routines->count && shown < request->most_routines && ftell(page) < CODE_SECTION_BYTES; shown++) {
        struct listing listing = make_listing(flow, &index, &routines->items[shown], &request->style);

        write_routine(section, flow, &listing, shown);
        listing_clear(&listing);
    }
    coverage_index_clear(&index);
    if (shown < routines->count)
        markup(page, "<p class=\"hint\">The %zu hottest of %zu.%s</p>\n", shown, routines->count,
               shown < request->most_routines ? " A page has no room for more; --symbol picks another." : "");
}

void code_section_make(struct code_section *section, const struct flow *flow, const struct code_request *request)
{
    const struct routines routines = find_routines(flow, request->symbol);

    section->anchors = KEY_MAP(struct anchor, sizeof(struct anchor_key));
    fragment_open(&section->markup);
    markup(section->markup.stream, "<h2>Code</h2>\n");
    if (routines.count > 0)
        write_routines(section, flow, &routines, request);
    else
        markup(section->markup.stream,
               "<p class=\"hint\">There is no code to show. Name the binaries with --elf or --symfs.</p>\n");
    fragment_close(&section->markup);
    free(routines.items);
}

bool code_section_has_row(const struct code_section *section, const struct place *place, size_t *number)
{
    const struct anchor *anchor =
        key_map_find(&section->anchors, &(struct anchor_key){.object = place->object, .address = place->address});

    if (anchor != NULL)
        *number = anchor->number;
    return anchor != NULL;
}

void code_section_clear(struct code_section *section)
{
    free(section->markup.bytes);
    key_map_clear(&section->anchors);
}
