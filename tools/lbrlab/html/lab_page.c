#include "tools/lbrlab/html/lab_page.h"

#include "lib/sample/explain.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/html/plot.h"
#include "tools/lbrlab/lab/studies.h"
#include "tools/lbrlab/lab/words.h"

enum { MOST_OPEN_ROWS = 24 };

static const struct lab_point *end_of_points(const struct lab_results *results)
{
    return results->points + results->point_count;
}

static bool has_figure(const struct lab_results *results, size_t figure)
{
    for (const struct lab_point *point = results->points; point < end_of_points(results); point++) {
        if (point->figures[figure].is_known)
            return true;
    }
    return false;
}

static void write_heading(FILE *page, const struct lab_results *results, const struct strings *notes)
{
    struct study studies[MAX_BENCHES];

    markup(page, "<h1>%s</h1>\n<p class=\"faint\">%s</p>\n", results->facts->path, lab_summary(results));
    for (size_t i = 0; i < notes->count; i++)
        markup(page, "<p class=\"notice\">%s</p>\n", notes->items[i]);
    for (size_t i = 0, count = find_studies(studies, results); i < count; i++)
        markup(page, "<p class=\"card\"><b>%s</b></p>\n", studies[i].sentence);
}

static void write_plots(FILE *page, const struct lab_results *results)
{
    markup(page,
           "<p class=\"hint\">The line is the median. The band goes from the least to the greatest, or to the top "
           "of the plot. A hollow dot lacks some records or calls.</p>\n<p>");
    for (const struct lab_point *first = results->points; first < end_of_points(results);
         first = lab_end_of_bench(results, first))
        markup(page, " <span class=\"series\"><i class=\"key %s\"></i>%s</span>", tone_of_bench(first->bench),
               first->bench->name);
    markup(page, "</p>\n<div class=\"plots\">\n");
    for (size_t figure = 0; figure < results->figure_count; figure++) {
        if (!has_figure(results, figure))
            continue;
        markup(page, "<section class=\"card\"><h3>%s</h3>\n", results->figure_names[figure]);
        write_plot(page, results, figure);
        markup(page, "</section>\n");
    }
    markup(page, "</div>\n");
}

static void write_table(FILE *page, const struct lab_results *results)
{
    bool is_shown[MAX_EVENTS];

    if (results->point_count <= MOST_OPEN_ROWS)
        markup(page, "<details class=\"card\" open>");
    else
        markup(page, "<details class=\"card\">");
    markup(page, "<summary>The table: median (least..greatest)</summary>\n"
                 "<table class=\"list\"><thead><tr><th>Benchmark</th><th class=\"number\">arg</th>");
    for (size_t figure = 0; figure < results->figure_count; figure++) {
        is_shown[figure] = has_figure(results, figure);
        if (is_shown[figure])
            markup(page, "<th class=\"number\">%s</th>", results->figure_names[figure]);
    }
    markup(page, "<th></th></tr></thead><tbody>\n");
    for (const struct lab_point *point = results->points; point < end_of_points(results); point++) {
        markup(page, "<tr><td>%s</td><td class=\"number\">%lu</td>", point->bench->name, point->arg);
        for (size_t figure = 0; figure < results->figure_count; figure++) {
            if (is_shown[figure])
                markup(page, "<td class=\"number\">%s</td>", lab_figure_text(&point->figures[figure]));
        }
        markup(page, "<td class=\"faint\">%s</td></tr>\n", lab_point_remark(point));
    }
    markup(page, "</tbody></table></details>\n");
}

static void write_step(FILE *page, const struct sample_session *session, const struct path_step *step, size_t position)
{
    const struct flow_branch *branch = step->branch;

    markup(page, "<tr><td class=\"number faint\">%zu</td><td>%s</td>", position + 1,
           lbrlab_class_name(branch->branch_class));
    markup(page, "<td class=\"mono name\">%s</td><td class=\"mono name\">%s</td><td class=\"mono name faint\">%s</td>",
           place_text(&branch->from), place_text(&branch->to),
           source_line_name(object_line(branch->from.object, branch->from.address)));
    if (session->has_mispredict)
        markup(page, "<td class=\"number\"><i class=\"bar hot\" style=\"width:%.0fpx\"></i> %.1f%%</td>",
               percent_of(step->mispredicted, step->flagged) * 0.6, percent_of(step->mispredicted, step->flagged));
    if (step->cycles.is_known)
        markup(page, "<td class=\"number\">%lu</td><td class=\"number\">%lu</td><td class=\"number\">%lu</td>",
               step->cycles.least, step->cycles.median, step->cycles.p90);
    else if (session->has_cycles)
        markup(page, "<td colspan=\"3\"></td>");
    if (session->has_cycles)
        markup(page, "<td class=\"number\">%s</td>", step->has_cost ? intern_format("%ld", step->cost) : "");
    markup(page, "</tr>\n");
}

static void write_path(FILE *page, const struct lab_results *results, const struct lab_point *point, size_t index)
{
    const struct call_path *path = &point->paths.items[index];

    if (index == 0 && (point == results->points || results->session->points <= 1))
        markup(page, "<details class=\"card\" open>");
    else
        markup(page, "<details class=\"card\">");
    markup(page, "<summary>%s</summary>\n", lab_path_title(results, point, index));
    if (path->step_count > 0) {
        markup(page, "<table class=\"list\"><thead><tr><th></th><th>Class</th><th>From</th><th>To</th><th>Line</th>");
        if (results->session->has_mispredict)
            markup(page, "<th class=\"number\">Mispredicted</th>");
        if (results->session->has_cycles)
            markup(page, "<th class=\"number\">Least</th><th class=\"number\">Median</th>"
                         "<th class=\"number\">p90</th><th class=\"number\">Cost</th>");
        markup(page, "</tr></thead><tbody>\n");
        for (size_t i = 0; i < path->step_count; i++)
            write_step(page, results->session, &path->steps[i], i);
        markup(page, "</tbody></table>");
    }
    markup(page, "</details>\n");
}

static void write_paths(FILE *page, const struct lab_results *results, size_t most)
{
    const struct path_budget budget = lab_path_budget(results, most);
    size_t all = 0, shown = 0;

    markup(page, "<h2>Paths</h2>\n<p class=\"hint\">%s</p>\n", lab_path_legend(results));
    for (size_t i = 0; i < results->point_count; i++) {
        const struct lab_point *point = &results->points[i];

        all += point->paths.count;
        for (size_t index = 0; i < budget.points && index < budget.paths && index < point->paths.count;
             index++, shown++)
            write_path(page, results, point, index);
    }
    if (shown < all)
        markup(page, "<p class=\"hint\">%zu of %zu paths; --arg picks a point, and --top 0 shows all.</p>\n", shown,
               all);
}

bool lab_page_save(const struct lab_results *results, const struct strings *notes, size_t most_paths, const char *path,
                   struct error *error)
{
    struct fragment whole;

    page_begin(&whole, method_names[results->session->method], results->facts->path);
    write_heading(whole.stream, results, notes);
    markup(whole.stream, "<h2>Figures</h2>\n<p class=\"hint\">%s</p>\n", lab_figure_legend(results));
    if (results->point_count > results->facts->chosen_benches)
        write_plots(whole.stream, results);
    write_table(whole.stream, results);
    if (results->session->method == METHOD_TRACE)
        write_paths(whole.stream, results, most_paths);
    return page_end(&whole, path, error);
}
