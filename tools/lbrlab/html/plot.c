#include "tools/lbrlab/html/plot.h"

#include <math.h>
#include <sys/param.h>

#include "tools/lbrlab/lab/words.h"

enum {
    WIDTH = 560,
    HEIGHT = 250,
    LEFT = 52,
    RIGHT = WIDTH - 22,
    TOP = 10,
    BOTTOM = HEIGHT - 38,
    X_TICKS = 8, /* at most */
    Y_TICKS = 6,
    MOST_DOTS = 300,
};

struct axes {
    uint64_t first, last; /* arguments */
    bool is_logarithmic;
    uint64_t top, y_step;
};

const char *tone_of_bench(const struct sample_bench *bench)
{
    static const char *const tones[MAX_BENCHES] = {"cool", "hot", "mild", "unknown"};

    return tones[bench->number];
}

/* The least of 1, 2, 5, 10 and so on that covers the span in so many steps. */
static uint64_t round_step(uint64_t span, uint64_t steps)
{
    const uint64_t least = span / steps + (span % steps != 0);
    uint64_t power = 1;

    while (5 * power < least)
        power *= 10;
    return power >= least ? power : 2 * power >= least ? 2 * power : 5 * power;
}

/* A cold call may be far above the rest, and must not flatten the medians. */
static struct axes axes_for(const struct lab_results *results, size_t figure)
{
    struct axes axes = {.first = UINT64_MAX};
    uint64_t highest_median = 0, highest = 0;
    size_t crowded = 0;

    for (const struct lab_point *point = results->points; point < results->points + results->point_count; point++) {
        axes.first = MIN(axes.first, point->arg);
        axes.last = MAX(axes.last, point->arg);
        highest_median = MAX(highest_median, point->figures[figure].median);
        highest = MAX(highest, point->figures[figure].most);
    }
    for (size_t i = 0; i < results->point_count; i++)
        crowded += results->points[i].arg <= axes.last / 8;
    axes.is_logarithmic = axes.first > 0 && axes.last / axes.first >= 32 && 2 * crowded >= results->point_count;

    const uint64_t reach =
        highest_median > 0 && highest / 3 > highest_median / 2 + 1 ? highest_median / 2 * 3 + 2 : highest;

    axes.y_step = round_step(MAX(reach, 1), Y_TICKS);
    axes.top = MAX(reach, 1) <= UINT64_MAX - axes.y_step ? roundup(MAX(reach, 1), axes.y_step) : UINT64_MAX;
    return axes;
}

static double x_of(const struct axes *axes, uint64_t arg)
{
    const double share = axes->first == axes->last ? 0.5
                         : axes->is_logarithmic
                             ? log2((double)arg / (double)axes->first) / log2((double)axes->last / (double)axes->first)
                             : (double)(arg - axes->first) / (double)(axes->last - axes->first);

    return LEFT + share * (RIGHT - LEFT);
}

static double y_of(const struct axes *axes, uint64_t value)
{
    return BOTTOM - (double)MIN(value, axes->top) / (double)axes->top * (BOTTOM - TOP);
}

/* Without its zeros, if there are many. */
static const char *tick_text(uint64_t value)
{
    static const char *const suffixes[] = {"", "k", "M", "G", "T", "P", "E"};
    size_t suffix = 0;

    for (; value >= (suffix == 0 ? 10000 : 1000) && value % 1000 == 0; value /= 1000)
        suffix++;
    return intern_format("%lu%s", value, suffixes[suffix]);
}

static void write_x_tick(FILE *page, const struct axes *axes, uint64_t arg)
{
    const double x = x_of(axes, arg);

    markup(page, "<line x1=\"%.1f\" y1=\"%d\" x2=\"%.1f\" y2=\"%d\"/><text x=\"%.1f\" y=\"%d\">%s</text>\n", x, TOP, x,
           BOTTOM + 4, x, BOTTOM + 17, tick_text(arg));
}

static void write_x_ticks(FILE *page, const struct axes *axes)
{
    const uint64_t ticks = MIN(X_TICKS, 48 / text_length(intern_format("%lu", axes->last)));

    if (axes->is_logarithmic) {
        const uint64_t doublings = (uint64_t)log2((double)axes->last / (double)axes->first) / ticks + 1;

        for (uint64_t shift = 0; shift < 64 && axes->first <= axes->last >> shift; shift += doublings)
            write_x_tick(page, axes, axes->first << shift);
        return;
    }

    const uint64_t span = axes->last - axes->first, step = round_step(span, ticks);
    const uint64_t offset = (step - axes->first % step) % step;

    for (uint64_t i = 0; offset <= span && i <= (span - offset) / step; i++)
        write_x_tick(page, axes, axes->first + offset + i * step);
}

static void write_axes(FILE *page, const struct axes *axes)
{
    for (uint64_t i = 0; i <= axes->top / axes->y_step; i++) {
        const double y = y_of(axes, i * axes->y_step);

        markup(page, "<line x1=\"%d\" y1=\"%.1f\" x2=\"%d\" y2=\"%.1f\"/>", LEFT - 4, y, RIGHT, y);
        markup(page, "<text class=\"beside\" x=\"%d\" y=\"%.1f\">%s</text>\n", LEFT - 8, y + 4,
               tick_text(i * axes->y_step));
    }
    write_x_ticks(page, axes);
    markup(page, "<text x=\"%d\" y=\"%d\">arg%s</text>\n", (LEFT + RIGHT) / 2, HEIGHT - 4,
           axes->is_logarithmic ? ", on a logarithmic scale" : "");
}

static void write_vertex(FILE *page, const struct axes *axes, uint64_t arg, uint64_t value)
{
    markup(page, "%.1f,%.1f ", x_of(axes, arg), y_of(axes, value));
}

/* Of points that all have the figure. */
static void write_stretch(FILE *page, const struct axes *axes, const struct lab_point *points, size_t count,
                          size_t figure)
{
    markup(page, "<polygon points=\"");
    for (size_t i = 0; i < count; i++)
        write_vertex(page, axes, points[i].arg, points[i].figures[figure].most);
    for (size_t i = count; i-- > 0;)
        write_vertex(page, axes, points[i].arg, points[i].figures[figure].least);
    markup(page, "\"/>\n<polyline points=\"");
    for (size_t i = 0; i < count; i++)
        write_vertex(page, axes, points[i].arg, points[i].figures[figure].median);
    markup(page, "\"/>\n");
}

static void write_dot(FILE *page, const struct axes *axes, const struct lab_point *point, size_t figure)
{
    const char *remark = lab_point_remark(point);

    markup(page, "<circle class=\"%s\" cx=\"%.1f\" cy=\"%.1f\" r=\"2.5\">",
           point->cut > 0 || ending_is_broken(point->ending) ? "partial" : "whole", x_of(axes, point->arg),
           y_of(axes, point->figures[figure].median));
    markup(page, "<title>%s arg=%lu: %s%s%s</title></circle>\n", point->bench->name, point->arg,
           lab_figure_text(&point->figures[figure]), remark[0] != '\0' ? "; " : "", remark);
}

/* A point without the figure breaks the line. */
static void write_series(FILE *page, const struct axes *axes, const struct lab_point *first,
                         const struct lab_point *end, size_t figure)
{
    markup(page, "<g class=\"%s\">\n", tone_of_bench(first->bench));
    for (const struct lab_point *start = first; start < end;) {
        size_t count = 0;

        while (start + count < end && start[count].figures[figure].is_known)
            count++;
        if (count > 0)
            write_stretch(page, axes, start, count, figure);
        for (size_t i = 0; i < count && (end - first <= MOST_DOTS || count == 1); i++)
            write_dot(page, axes, &start[i], figure);
        start += MAX(count, 1);
    }
    markup(page, "</g>\n");
}

void write_plot(FILE *page, const struct lab_results *results, size_t figure)
{
    const struct axes axes = axes_for(results, figure);

    markup(page, "<svg class=\"plot\" viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s against arg\">\n", WIDTH,
           HEIGHT, results->figure_names[figure]);
    write_axes(page, &axes);
    for (const struct lab_point *first = results->points; first < results->points + results->point_count;
         first = lab_end_of_bench(results, first))
        write_series(page, &axes, first, lab_end_of_bench(results, first), figure);
    markup(page, "</svg>\n");
}
