#include <string.h>
#include <sys/param.h>

#include "tools/lbrlab/commands/report/lab.h"
#include "tools/lbrlab/common/numbers.h"
#include "tools/lbrlab/common/safe_text.h"
#include "tools/lbrlab/lab/studies.h"
#include "tools/lbrlab/lab/words.h"
#include "tools/lbrlab/terminal/colour.h"
#include "tools/lbrlab/terminal/grid.h"

enum {
    DEFAULT_PATHS = 8,
    FIGURES_SIDE_BY_SIDE = 4,
};

static void add_step(struct text_grid *grid, const struct path_step *step, size_t position)
{
    const struct flow_branch *branch = step->branch;

    grid_add(grid, "#", true, "%zu", position + 1);
    grid_add_text(grid, "class", lbrlab_class_name(branch->branch_class));
    grid_add_text(grid, "from", place_text(&branch->from));
    grid_add_text(grid, "to", place_text(&branch->to));
    grid_add(grid, "mispredicted", step->flagged > 0, "%.1f%%", percent_of(step->mispredicted, step->flagged));
    grid_add(grid, "least", step->cycles.is_known, "%lu", step->cycles.least);
    grid_add(grid, "median", step->cycles.is_known, "%lu", step->cycles.median);
    grid_add(grid, "p90", step->cycles.is_known, "%lu%s", step->cycles.p90, step->cycles.most == UINT16_MAX ? "!" : "");
    grid_add(grid, "cost", step->has_cost, "%ld", step->cost);
    grid_add_text(grid, "line", source_line_name(object_line(branch->from.object, branch->from.address)));
}

static void print_paths(const struct lab_results *results, size_t most)
{
    const struct path_budget budget = lab_path_budget(results, most);
    size_t all = 0, shown = 0;

    for (size_t i = 0; i < results->point_count; i++) {
        const struct lab_point *point = &results->points[i];

        all += point->paths.count;
        for (size_t index = 0; i < budget.points && index < budget.paths && index < point->paths.count;
             index++, shown++) {
            const struct call_path *path = &point->paths.items[index];
            struct text_grid grid = {0};

            print_heading(lab_path_title(results, point, index));
            for (size_t position = 0; position < path->step_count; position++)
                add_step(&grid, &path->steps[position], position);
            grid_print(&grid);
        }
    }
    printf("\n%s\n", lab_path_legend(results));
    if (shown < all)
        printf("These are %zu of %zu paths. %s--top 0 shows all, and --sort addr adds them up by branch.\n", shown, all,
               results->session->points > 1 ? "--arg picks a point, " : "");
}

static void print_figure_table(const struct lab_results *results, size_t first, size_t end)
{
    struct text_grid grid = {0};

    for (const struct lab_point *point = results->points; point < results->points + results->point_count; point++) {
        grid_add_text(&grid, "bench", point->bench->name);
        grid_add(&grid, "arg", results->session->points != 0, "%lu", point->arg);
        for (size_t figure = first; figure < end; figure++)
            grid_add_text(&grid, results->figure_names[figure], lab_figure_text(&point->figures[figure]));
        grid_add_text(&grid, "note", lab_point_remark(point));
    }
    grid_print(&grid);
}

static void print_figures(const struct lab_results *results)
{
    print_heading("Figures: median (least..greatest)");
    for (size_t first = 0; first < results->figure_count; first += FIGURES_SIDE_BY_SIDE) {
        if (first > 0)
            putchar('\n');
        print_figure_table(results, first, MIN(first + FIGURES_SIDE_BY_SIDE, results->figure_count));
    }
    printf("%s\n", lab_figure_legend(results));
}

void lab_print_text(const struct lab_results *results, const struct view *view)
{
    struct study studies[MAX_BENCHES];
    const size_t study_count = find_studies(studies, results);

    printf("%s: %s\n", safe_text(results->facts->path), lab_summary(results));
    if (results->facts->synthetic)
        puts("Mispredicts and cycles are synthetic: they come from the virtual LBR.");
    if (results->session->method == METHOD_SAMPLE)
        puts("--arg N shows the branches at one point, and --sort addr those of all together.");
    /* The paths of a long sweep would bury its table. */
    if (results->session->method == METHOD_TRACE && (results->point_count <= DEFAULT_PATHS || option_is_given("top")))
        print_paths(results, view_limit(view, DEFAULT_PATHS));
    else if (results->session->method == METHOD_TRACE)
        puts("--arg N shows the paths at one point, and --top 0 those at all.");
    print_figures(results);
    for (size_t i = 0; i < study_count; i++)
        print_heading(studies[i].sentence);
}

/* Names are printable ASCII. A spreadsheet would take one that starts with an operator for a formula. */
static void print_csv_text(const char *text)
{
    const bool looks_like_formula = text[0] != '\0' && strchr("=+-@", text[0]) != NULL;
    const char *quote = strpbrk(text, ",\"") != NULL ? "\"" : "";

    printf("%s%s", quote, looks_like_formula ? "'" : "");
    for (; *text != '\0'; text++)
        printf(*text == '"' ? "\"%c" : "%c", *text);
    fputs(quote, stdout);
}

void lab_print_csv(const struct lab_results *results)
{
    puts("bench,arg,event,min,median,max");
    for (const struct lab_point *point = results->points; point < results->points + results->point_count; point++) {
        for (size_t i = 0; i < results->figure_count; i++) {
            const struct spread *figure = &point->figures[i];

            if (!figure->is_known)
                continue;
            print_csv_text(point->bench->name);
            printf(",%lu,", point->arg);
            print_csv_text(results->figure_names[i]);
            printf(",%lu,%lu,%lu\n", figure->least, figure->median, figure->most);
        }
    }
}
