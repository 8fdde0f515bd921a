#include "tools/lbrlab/html/arcs.h"

#include <stdlib.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/numbers.h"

enum {
    ROW_HEIGHT = 20, /* as in page.css */
    LANE_WIDTH = 12,
    MOST_LANES = 16,
    HEAD_LENGTH = 8,
    CORNER = 8,
    LEAST_WIDTH = 96,
    MILD_PERCENT = 2,
    HOT_PERCENT = 10,
};

const char *mispredict_style(const struct flow_branch *branch)
{
    const uint64_t missed = branch->counts[MISPREDICTED];
    const uint64_t flagged = flagged_count(branch->counts);
    const double percent = percent_of(missed, flagged);

    if (flagged == 0)
        return "unknown";
    if (percent >= (double)HOT_PERCENT)
        return "hot";
    return percent >= (double)MILD_PERCENT ? "mild" : "cool";
}

void write_mispredict_key(FILE *page)
{
    markup(page,
           "Mispredicted, of taken:<i class=\"key cool\"></i>below %d%%<i class=\"key mild\"></i>from %d%%"
           "<i class=\"key hot\"></i>from %d%%<i class=\"key unknown\"></i>not recorded",
           MILD_PERCENT, MILD_PERCENT, HOT_PERCENT);
}

static size_t top_row(const struct arc *arc)
{
    return arc->to_row < arc->from_row ? arc->to_row : arc->from_row;
}

static size_t bottom_row(const struct arc *arc)
{
    return arc->to_row != ARC_LEAVES && arc->to_row > arc->from_row ? arc->to_row : arc->from_row;
}

/* An arc comes after those that lie inside it. */
static int compare_ends(const void *left_item, const void *right_item)
{
    const struct arc *left = left_item, *right = right_item;

    if (bottom_row(left) != bottom_row(right))
        return compare_numbers(bottom_row(left), bottom_row(right));
    if (top_row(left) != top_row(right))
        return compare_numbers(top_row(right), top_row(left));
    if (left->from_row != right->from_row)
        return compare_numbers(left->from_row, right->from_row);
    return place_compare(&left->branch->to, &right->branch->to);
}

size_t assign_lanes(struct arc *arcs, size_t count)
{
    size_t free_from[MOST_LANES + 1] = {0}; /* by lane, a row */
    size_t lanes = 0;

    sort_array(arcs, count, sizeof *arcs, compare_ends);
    for (struct arc *arc = arcs; arc != NULL && arc < arcs + count; arc++) {
        for (arc->lane = 1; arc->lane < MOST_LANES && arc->to_row != ARC_LEAVES && free_from[arc->lane] > top_row(arc);)
            arc->lane++;
        free_from[arc->lane] = bottom_row(arc) + 1;
        lanes = arc->lane > lanes ? arc->lane : lanes;
    }
    return lanes;
}

static void write_caption(FILE *page, const struct flow_branch *branch)
{
    const uint64_t missed = branch->counts[MISPREDICTED];
    const uint64_t flagged = flagged_count(branch->counts);

    markup(page, "<title>%s &rarr; %s: %lu records", place_text(&branch->from), place_text(&branch->to),
           flow_branch_count(branch));
    if (flagged > 0)
        markup(page, ", %.1f%% mispredicted", percent_of(missed, flagged));
    markup(page, "</title>");
}

/* `direction` is 1 to point right and -1 to point left. */
static void write_head(FILE *page, int tip, int y, int direction, double stroke)
{
    const double half = 3 + stroke / 2;

    markup(page, "<path class=\"head\" d=\"M%d %dl%d %.1fv%.1fz\"/>", tip, y, -direction * HEAD_LENGTH, -half,
           2 * half);
}

static void write_arc(FILE *page, const struct arc *arc, int edge, uint64_t most)
{
    const double stroke = 1 + 4 * (double)flow_branch_count(arc->branch) / (double)most;
    const int from = (int)arc->from_row * ROW_HEIGHT + ROW_HEIGHT / 2;
    const int lane = edge - HEAD_LENGTH - (int)arc->lane * LANE_WIDTH;

    markup(page, "<g class=\"arc %s\" stroke-width=\"%.1f\">", mispredict_style(arc->branch), stroke);
    write_caption(page, arc->branch);
    if (arc->to_row == ARC_LEAVES) {
        markup(page, "<path d=\"M%d %dH%d\"/>", edge - 3, from, lane + HEAD_LENGTH);
        write_head(page, lane, from, -1, stroke);
    } else {
        /* A branch to itself ends a little above its start. */
        const int to = arc->to_row == arc->from_row ? from - CORNER : (int)arc->to_row * ROW_HEIGHT + ROW_HEIGHT / 2;
        const int turn = arc->to_row == arc->from_row ? -CORNER / 2 : to > from ? CORNER : -CORNER;

        markup(page, "<path d=\"M%d %dH%dQ%d %d %d %dV%dQ%d %d %d %dH%d\"/>", edge - 3, from, lane + CORNER, lane, from,
               lane, from + turn, to - turn, lane, to, lane + CORNER, to, edge - HEAD_LENGTH);
        write_head(page, edge, to, 1, stroke);
    }
    markup(page, "</g>\n");
}

void write_arcs(FILE *page, struct arc *arcs, size_t count, size_t row_count)
{
    const int needed = (int)(assign_lanes(arcs, count) + 1) * LANE_WIDTH + HEAD_LENGTH;
    const int width = needed > LEAST_WIDTH ? needed : LEAST_WIDTH;
    uint64_t most = 1;

    for (size_t i = 0; i < count; i++)
        most = flow_branch_count(arcs[i].branch) > most ? flow_branch_count(arcs[i].branch) : most;
    markup(page,
           "<svg width=\"%d\" height=\"%zu\" viewBox=\"0 0 %d %zu\" preserveAspectRatio=\"none\" role=\"img\" "
           "aria-label=\"Branches\">\n",
           width, row_count * ROW_HEIGHT, width, row_count * ROW_HEIGHT);
    for (size_t i = count; i-- > 0;)
        write_arc(page, &arcs[i], width - 2, most);
    markup(page, "</svg>\n");
}
