/* The cycle histograms on a profile's page. */
#include "tools/lbrlab/html/profile_page.h"

enum {
    BAR_COUNT = 32, /* and one more for the rest */
    BAR_WIDTH = 8,
    BARS_A_LABEL = 8,
    PLOT_HEIGHT = 64,
    MARGIN = 14,
};

struct bars {
    uint32_t step; /* cycles a bar; a power of two, so that no bucket is split */
    uint64_t all[BAR_COUNT + 1], after_miss[BAR_COUNT + 1];
    uint64_t tallest;
};

static struct bars make_bars(const struct cycle_histogram *all, const struct cycle_histogram *after_miss)
{
    const uint32_t reach = cycle_percentile(all, 99);
    struct bars bars = {.step = 1, .tallest = 1};

    while (bars.step * BAR_COUNT <= reach)
        bars.step *= 2;
    for (size_t bucket = 0; bucket < CYCLE_BUCKETS; bucket++) {
        const uint32_t position = cycle_bucket_floor(bucket) / bars.step;
        const uint32_t bar = position < BAR_COUNT ? position : BAR_COUNT;

        bars.all[bar] += all->buckets[bucket];
        bars.after_miss[bar] += after_miss->buckets[bucket];
        if (bars.all[bar] > bars.tallest)
            bars.tallest = bars.all[bar];
    }
    return bars;
}

/* Whatever is there stays visible. */
static double height_of(const struct bars *bars, uint64_t count)
{
    const double height = (double)PLOT_HEIGHT * (double)count / (double)bars->tallest;

    return count > 0 && height < 1 ? 1 : height;
}

static void write_bar(FILE *page, const struct bars *bars, uint32_t bar)
{
    const double lower = height_of(bars, bars->all[bar] - bars->after_miss[bar]);
    const double upper = height_of(bars, bars->after_miss[bar]);
    const uint32_t x = MARGIN + bar * BAR_WIDTH;

    markup(page, "<g><title>%u", bar * bars->step);
    if (bar == BAR_COUNT)
        markup(page, " or more");
    else if (bars->step > 1)
        markup(page, " to %u", (bar + 1) * bars->step - 1);
    markup(page, " cycles: %lu records, %lu after a mispredict</title>", bars->all[bar], bars->after_miss[bar]);
    markup(page, "<rect class=\"cool\" x=\"%u\" y=\"%.1f\" width=\"%d\" height=\"%.1f\"/>", x,
           (double)PLOT_HEIGHT - lower, BAR_WIDTH - 1, lower);
    markup(page, "<rect class=\"hot\" x=\"%u\" y=\"%.1f\" width=\"%d\" height=\"%.1f\"/></g>\n", x,
           (double)PLOT_HEIGHT - lower - upper, BAR_WIDTH - 1, upper);
}

void write_histogram(FILE *page, const struct cycle_tally *tally)
{
    const int plot_width = (BAR_COUNT + 1) * BAR_WIDTH;
    struct cycle_histogram all = {0}, after_miss = {0};

    cycle_histogram_add_own(&all, tally);
    cycle_histogram_add(&after_miss, tally, CYCLES_OWN_AFTER_MISS);

    const struct bars bars = make_bars(&all, &after_miss);

    markup(page, "<svg class=\"histogram\" viewBox=\"0 -2 %d %d\" role=\"img\" aria-label=\"Cycles\">\n",
           plot_width + 2 * MARGIN, PLOT_HEIGHT + MARGIN + 2);
    markup(page, "<line x1=\"%d\" y1=\"%d\" x2=\"%d\" y2=\"%d\"/>", MARGIN, PLOT_HEIGHT, MARGIN + plot_width,
           PLOT_HEIGHT);
    for (uint32_t bar = 0; bar <= BAR_COUNT; bar++) {
        if (bars.all[bar] > 0)
            write_bar(page, &bars, bar);
        if (bar % BARS_A_LABEL == 0)
            markup(page, "<text x=\"%u\" y=\"%d\">%u%s</text>", MARGIN + bar * BAR_WIDTH + BAR_WIDTH / 2,
                   PLOT_HEIGHT + MARGIN - 2, bar * bars.step, bar == BAR_COUNT ? "+" : "");
    }
    markup(page, "</svg>\n<div class=\"hint\">median %u, 90th percentile %u", cycle_percentile(&all, 50),
           cycle_percentile(&all, 90));
    if (cycle_saturated_count(&all) > 0)
        markup(page, "; %lu saturated", cycle_saturated_count(&all));
    markup(page, "</div>");
}
