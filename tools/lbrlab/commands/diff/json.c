#include <math.h>

#include "lib/sample/explain.h"
#include "tools/lbrlab/commands/diff/comparison.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/terminal/print_json.h"

static json_t *pair_json(json_t *a, json_t *b)
{
    json_t *object = json_object();

    json_put(object, "a", a);
    json_put(object, "b", b);
    return object;
}

static json_t *value_json(bool is_known, double value)
{
    return is_known && isfinite(value) ? json_real(value) : json_null();
}

/* Of a side without a whole call, only the least is known. */
static json_t *sides_json(const struct paired_figure *figure, double (*value_of)(const struct paired_figure *, size_t))
{
    return pair_json(value_json(figure->sides[0].count > 0, value_of(figure, 0)),
                     value_json(figure->sides[1].count > 0, value_of(figure, 1)));
}

static double middle_of(const struct paired_figure *figure, size_t side)
{
    return isfinite(figure->doubt[side]) ? figure->sides[side].mean : (double)NAN;
}

static json_t *figure_json(const struct paired_figure *figure)
{
    const enum noise_verdict noise = noise_of(figure);
    const bool can_tell = noise == NOISE_WITHIN || noise == NOISE_EXCEEDED;
    json_t *object = sides_json(figure, middle_of);

    json_put(object, "least", sides_json(figure, least_of));
    json_put(object, "most", sides_json(figure, most_of));
    json_put(object, "change", value_json(has_both(figure), middle_of(figure, 1) - middle_of(figure, 0)));
    json_put(object, "margin", value_json(has_margin(figure), margin_of(figure)));
    json_put(object, "within_noise", can_tell ? json_boolean(noise == NOISE_WITHIN) : json_null());
    return object;
}

static json_t *line_json(const struct source_line *line)
{
    if (line->file == NULL)
        return json_null();

    json_t *object = json_object();

    json_put(object, "file", json_text(line->file));
    json_put(object, "line", json_count(line->number));
    return object;
}

static json_t *site_json(const struct diff_site *site)
{
    json_t *object = json_object();

    json_put(object, "records", pair_json(json_count(site->records[0]), json_count(site->records[1])));
    json_put(object, "records_per_call", figure_json(&site->records_per_call));
    json_put(object, "cycles", figure_json(&site->cycles));
    json_put(object, "cycles_in_all", figure_json(&site->cycles_in_all));
    json_put(object, "mispredicted_taken", figure_json(&site->mispredicts));
    json_put(object, "mispredicted_percent_of_taken", figure_json(&site->mispredict_percent));
    if (site->function != NULL)
        json_put(object, "symbol", json_text(site->function));
    if (site->parent != NULL)
        json_put(object, "source", pair_json(line_json(&site->lines[0]), line_json(&site->lines[1])));
    return object;
}

void comparison_print_json(const struct comparison *comparison, const struct view *view)
{
    json_t *document = json_object(), *totals = json_object(), *functions = json_array(), *lines = json_array();
    struct recording *const *sides = comparison->recordings;
    const size_t most = view_limit(view, SIZE_MAX);

    for (enum total total = 0; total < TOTAL_COUNT; total++)
        json_put(totals, total_name(total), figure_json(&comparison->totals[total]));
    for (size_t i = 0; i < comparison->sites.count; i++) {
        json_t *list = comparison->ranking[i]->parent != NULL ? lines : functions;

        if (site_is_wanted(comparison->ranking[i], view->symbol) && json_array_size(list) < most)
            json_append(list, site_json(comparison->ranking[i]));
    }
    json_put(document, "input",
             pair_json(input_json(sides[0], NOTES_WITH_FILES), input_json(sides[1], NOTES_WITH_FILES)));
    json_put(document, "per", json_text(diff_unit_names[comparison->unit]));
    json_put(document, "counters", totals);
    json_put(document, "sampled", site_json(&comparison->all));
    json_put(document, "functions", functions);
    json_put(document, "lines", lines);
    print_json(document);
}
