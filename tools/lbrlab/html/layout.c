#include "tools/lbrlab/html/layout.h"

#include <sys/param.h>

#include "tools/lbrlab/common/array.h"

enum {
    CONTEXT_LINES = 3, /* kept on each side of code that ran */
    SHORTEST_FOLD = 4,
};

struct line_runs {
    size_t line;
    uint64_t runs;
};

static int compare_arcs(const void *left_item, const void *right_item)
{
    const struct flow_branch *left = ((const struct arc *)left_item)->branch,
                             *right = ((const struct arc *)right_item)->branch;

    if (flow_branch_count(left) != flow_branch_count(right))
        return compare_numbers(flow_branch_count(right), flow_branch_count(left));
    if (left->from.address != right->from.address)
        return compare_numbers(left->from.address, right->from.address);
    return place_compare(&left->to, &right->to);
}

/* Their rows are as yet the numbers of lines. */
static void choose_arcs(struct code_layout *layout, const struct listing *listing)
{
    for (size_t i = 0; i < listing->count; i++) {
        const struct listing_line *line = &listing->lines[i];

        for (size_t branch = 0; branch < line->branch_count; branch++) {
            const struct listing_line *target = listing_find(listing, &line->branches[branch]->to);

            APPEND(layout->arcs, layout->arc_count,
                   (struct arc){.branch = line->branches[branch],
                                .from_row = i,
                                .to_row = target != NULL ? (size_t)(target - listing->lines) : ARC_LEAVES});
        }
    }
    sort_array(layout->arcs, layout->arc_count, sizeof *layout->arcs, compare_arcs);
    layout->arcs_left_out = layout->arc_count - MIN(layout->arc_count, MOST_ARCS);
    layout->arc_count -= layout->arcs_left_out;
}

static int compare_runs(const void *left_item, const void *right_item)
{
    const struct line_runs *left = left_item, *right = right_item;

    return left->runs != right->runs ? compare_numbers(right->runs, left->runs)
                                     : compare_numbers(left->line, right->line);
}

/* By line, whether it must have a row of its own. */
static bool *choose_lines(struct code_layout *layout, const struct listing *listing)
{
    bool *chosen = allocate(listing->count, sizeof *chosen);
    struct line_runs *ran = NULL;
    size_t count = 0;

    for (size_t i = 0; i < listing->count; i++) {
        const struct listing_line *line = &listing->lines[i];
        const uint64_t runs = MAX(line->coverage.blocks, line->records) + line->samples;

        if (runs > 0)
            APPEND(ran, count, (struct line_runs){.line = i, .runs = runs});
    }
    sort_array(ran, count, sizeof *ran, compare_runs);
    for (size_t i = 0; i < MIN(count, MOST_LINES_THAT_RAN); i++)
        chosen[ran[i].line] = true;
    free(ran);
    layout->folds_lines_that_ran = count > MOST_LINES_THAT_RAN;
    for (size_t i = 0; i < layout->arc_count; i++) {
        chosen[layout->arcs[i].from_row] = true;
        if (layout->arcs[i].to_row != ARC_LEAVES)
            chosen[layout->arcs[i].to_row] = true;
    }
    return chosen;
}

static void number_rows(struct code_layout *layout, const struct listing *listing, const bool *chosen)
{
    const size_t context = layout->folds_lines_that_ran ? 0 : CONTEXT_LINES;

    for (size_t first = 0, end = 0; first < listing->count; first = end) {
        while (end < listing->count && chosen[end] == chosen[first])
            end++;

        const bool folds = !chosen[first] && end - first >= 2 * context + SHORTEST_FOLD;

        for (size_t i = first; i < end; i++) {
            const bool joins_fold = folds && i > first + context && i < end - context;

            layout->rows[i] = joins_fold ? layout->row_count - 1 : layout->row_count++;
            layout->has_source |= listing->lines[i].opens_source;
        }
    }
}

struct code_layout lay_out_code(const struct listing *listing)
{
    struct code_layout layout = {.rows = allocate(listing->count, sizeof *layout.rows)};

    choose_arcs(&layout, listing);

    bool *chosen = choose_lines(&layout, listing);

    number_rows(&layout, listing, chosen);
    free(chosen);
    for (size_t i = 0; i < layout.arc_count; i++) {
        struct arc *arc = &layout.arcs[i];

        arc->from_row = layout.rows[arc->from_row];
        if (arc->to_row != ARC_LEAVES)
            arc->to_row = layout.rows[arc->to_row];
    }
    return layout;
}

void code_layout_clear(struct code_layout *layout)
{
    free(layout->rows);
    free(layout->arcs);
}
