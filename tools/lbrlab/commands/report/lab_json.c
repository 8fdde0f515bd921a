#include "tools/lbrlab/commands/report/lab.h"
#include "tools/lbrlab/commands/shared/view_json.h"
#include "tools/lbrlab/lab/studies.h"
#include "tools/lbrlab/terminal/print_json.h"

/* A member that is an array, written item by item. */
static size_t begin_list(const char *key)
{
    printf(",\n  \"%s\": [", key);
    return 0;
}

static void print_item(size_t *count, json_t *item)
{
    print_json_piece((*count)++ > 0 ? ",\n    " : "\n    ", item, JSON_ON_ONE_LINE);
}

static void end_list(void)
{
    fputs("\n  ]", stdout);
}

static json_t *object_for(const struct lab_point *point)
{
    json_t *object = json_object();

    json_put(object, "bench", json_text(point->bench->name));
    json_put(object, "arg", json_exact(point->arg));
    return object;
}

static json_t *count_json(const struct lab_point *point, const char *name, const struct spread *figure)
{
    json_t *object = object_for(point);

    json_put(object, "event", json_text(name));
    json_put(object, "min", json_count(figure->least));
    json_put(object, "median", json_count(figure->median));
    json_put(object, "max", json_count(figure->most));
    return object;
}

static json_t *point_json(const struct lab_point *point)
{
    json_t *object = object_for(point);

    json_put(object, "calls", json_count(point->calls));
    json_put(object, "left_out", json_count(point->left_out));
    json_put(object, "cut", json_count(point->cut));
    json_put(object, "broken", json_boolean(ending_is_broken(point->ending)));
    return object;
}

static json_t *step_cycles_json(const struct spread *cycles)
{
    if (!cycles->is_known)
        return json_null();

    json_t *object = json_object();

    json_put(object, "min", json_count(cycles->least));
    json_put(object, "median", json_count(cycles->median));
    json_put(object, "p90", json_count(cycles->p90));
    json_put(object, "max", json_count(cycles->most));
    return object;
}

static json_t *step_json(const struct path_step *step)
{
    json_t *object = json_object();

    json_put(object, "from", place_json(&step->branch->from));
    json_put(object, "to", place_json(&step->branch->to));
    json_put(object, "class", json_text(lbrlab_class_name(step->branch->branch_class)));
    json_put(object, "mispredicted", step->flagged > 0 ? json_count(step->mispredicted) : json_null());
    json_put(object, "cycles", step_cycles_json(&step->cycles));
    json_put(object, "mispredict_cost", step->has_cost ? json_integer(step->cost) : json_null());
    return object;
}

static json_t *path_json(const struct lab_point *point, const struct call_path *path)
{
    json_t *object = object_for(point), *branches = json_array();

    for (size_t i = 0; i < path->step_count; i++)
        json_append(branches, step_json(&path->steps[i]));
    json_put(object, "calls", json_count(path->calls));
    json_put(object, "cut", json_boolean(path->is_cut));
    json_put(object, "branches", branches);
    return object;
}

static void print_studies(const struct lab_results *results)
{
    struct study studies[MAX_BENCHES];
    size_t count = begin_list("studies");

    for (const struct study *study = studies, *end = studies + find_studies(studies, results); study < end; study++) {
        json_t *object = json_object();

        json_put(object, "bench", json_text(study->bench));
        json_put(object, "quantity", json_text(study->quantity));
        json_put(object, "value", study->has_value ? json_integer(study->value) : json_null());
        json_put(object, "synthetic", json_boolean(results->facts->synthetic));
        json_put(object, "text", json_text(study->sentence));
        print_item(&count, object);
    }
    end_list();
}

static void print_members(const struct lab_results *results, const struct view *view)
{
    const struct lab_point *const first = results->points, *const end = first + results->point_count;
    const struct path_budget budget = lab_path_budget(results, view_limit(view, SIZE_MAX));
    size_t count = begin_list("counts");

    for (const struct lab_point *point = first; point < end; point++) {
        for (size_t i = 0; i < results->figure_count; i++) {
            if (point->figures[i].is_known)
                print_item(&count, count_json(point, results->figure_names[i], &point->figures[i]));
        }
    }
    end_list();
    count = begin_list("points");
    for (const struct lab_point *point = first; point < end; point++)
        print_item(&count, point_json(point));
    end_list();
    count = begin_list("paths");
    for (size_t i = 0; i < results->point_count && i < budget.points; i++) {
        for (size_t index = 0; index < first[i].paths.count && index < budget.paths; index++)
            print_item(&count, path_json(&first[i], &first[i].paths.items[index]));
    }
    end_list();
    print_studies(results);
}

void lab_print_json(const struct view *view)
{
    struct lab_results results = lab_results_of(view->inputs[0].recording);

    print_members(&results, view);
    lab_results_clear(&results);
}
