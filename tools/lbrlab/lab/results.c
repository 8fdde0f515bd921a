#include "tools/lbrlab/lab/results.h"

#include <sys/param.h>

#include "lib/sample/explain.h"
#include "tools/lbrlab/common/array.h"

enum trace_figure { TRACE_RECORDS, TRACE_MISPREDICTS, TRACE_CYCLES, TRACE_FIGURES };

static void name_figures(struct lab_results *results)
{
    static const char *const trace_names[TRACE_FIGURES] = {
        [TRACE_RECORDS] = "records",
        [TRACE_MISPREDICTS] = "mispredicted-records",
        [TRACE_CYCLES] = "recorded-cycles",
    };
    const struct sample_session *session = results->session;

    for (enum total total = TOTAL_CYCLES; session->method == METHOD_SAMPLE && total < TOTAL_COUNT; total++)
        results->figure_names[results->figure_count++] = total_name(total);
    for (size_t i = 0; session->method == METHOD_TRACE && i < TRACE_FIGURES; i++)
        results->figure_names[results->figure_count++] = trace_names[i];
    for (size_t i = 0; session->method == METHOD_COUNT && i < session->event_count; i++)
        results->figure_names[results->figure_count++] = session->events[i].name;
}

static int compare_repeats(const void *left_repeat, const void *right_repeat)
{
    const struct sample_repeat *left = *(const struct sample_repeat *const *)left_repeat;
    const struct sample_repeat *right = *(const struct sample_repeat *const *)right_repeat;

    return left->bench != right->bench ? compare_numbers(left->bench, right->bench)
                                       : compare_numbers(left->arg, right->arg);
}

static void add_counts(struct lab_point *point, const struct sample_repeat *repeat, size_t figure_count)
{
    for (const struct event_count *count = repeat->counts; count < repeat->counts + repeat->event_count; count++) {
        if (count->event < figure_count)
            point->figures[count->event] = (struct spread){
                .is_known = true,
                .least = net_count(count, count->least),
                .median = net_count(count, count->median),
                .most = net_count(count, count->most),
            };
    }
}

/*
 * The totals of a repeat of sample are shared out among its calls. One that did not end with a return has some of a
 * further call in them: anything from none to all, and a half for the median.
 */
static void add_totals(struct lab_point *point, const struct sample_repeat *const *repeats, size_t count)
{
    for (enum total total = TOTAL_CYCLES; total < TOTAL_COUNT; total++) {
        struct values least = {0}, middle = {0}, most = {0};

        for (size_t i = 0; i < count; i++) {
            const uint64_t sum = repeats[i]->totals[total], calls = repeats[i]->calls;
            const bool has_part = repeats[i]->ending != ENDING_RETURNED;

            if (calls == 0 || calls > UINT64_MAX / 2 - 1 || !(repeats[i]->counted & 1U << total))
                continue;
            values_add(&least, sum / (calls + has_part));
            values_add(&middle, 2 * sum / (2 * calls + has_part));
            values_add(&most, sum / calls);
        }
        point->figures[total] = values_take_spread(&middle);
        point->figures[total].least = values_take_spread(&least).least;
        point->figures[total].most = values_take_spread(&most).most;
    }
}

static struct lab_point point_of(const struct lab_results *results, const struct sample_repeat *const *repeats,
                                 size_t count)
{
    struct lab_point point = {
        .bench = &results->facts->log->sampling.benches[repeats[0]->bench],
        .arg = repeats[0]->arg,
        .figures = allocate(results->figure_count, sizeof *point.figures),
    };

    for (size_t i = 0; i < count; i++) {
        if (repeats[i]->number != 0)
            point.calls += repeats[i]->calls - MIN(repeats[i]->left_out, repeats[i]->calls);
        point.left_out += repeats[i]->left_out;
        point.cut += repeats[i]->cut;
        point.ending = MAX(point.ending, repeats[i]->ending);
        add_counts(&point, repeats[i], results->figure_count);
    }
    if (results->session->method == METHOD_SAMPLE)
        add_totals(&point, repeats, count);
    return point;
}

/* Returns the index of each repeat's point, for the caller to free. */
static size_t *find_points(struct lab_results *results)
{
    const struct recording_facts *facts = results->facts;
    const size_t count = facts->repeat_count + facts->false_start_count;
    const struct sample_repeat **sorted = allocate(count, sizeof(const struct sample_repeat *));
    size_t *point_of_repeat = allocate(count, sizeof *point_of_repeat);

    for (size_t i = 0; i < count; i++)
        sorted[i] = &facts->repeats[i];
    sort_array(sorted, count, sizeof(const struct sample_repeat *), compare_repeats);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && compare_repeats(&sorted[first], &sorted[end]) == 0; end++)
            point_of_repeat[sorted[end] - facts->repeats] = results->point_count;
        APPEND(results->points, results->point_count, point_of(results, sorted + first, end - first));
    }
    free(sorted);
    return point_of_repeat;
}

/* A point's calls come together, so only those of one point are held at a time. */
struct trace_pass {
    struct lab_results *results;
    const size_t *point_of_repeat;
    struct lab_point *point;
    struct traced_calls calls;
    struct values figures[TRACE_FIGURES];
};

static void finish_point(struct trace_pass *pass)
{
    if (pass->point == NULL)
        return;
    for (size_t i = 0; i < TRACE_FIGURES; i++)
        pass->point->figures[i] = values_take_spread(&pass->figures[i]);
    call_paths_clear(&pass->point->paths);
    pass->point->calls = pass->calls.count; /* fewer than were made, if the log has lost lines */
    pass->point->paths = traced_calls_take_paths(&pass->calls);
}

static void take_call(void *context, const struct flow_sample *sample)
{
    struct trace_pass *pass = context;
    const struct sample_session *session = pass->results->session;
    struct lab_point *point = &pass->results->points[pass->point_of_repeat[sample->repeat]];
    uint64_t mispredicts = 0, cycles = 0;

    if (point != pass->point)
        finish_point(pass);
    pass->point = point;
    for (size_t i = 0; i < sample->count; i++) {
        mispredicts += sample->records[i].prediction == MISPREDICTED;
        cycles += sample->records[i].cycles;
    }
    values_add(&pass->figures[TRACE_RECORDS], sample->count);
    if (session->has_mispredict)
        values_add(&pass->figures[TRACE_MISPREDICTS], mispredicts);
    if (session->has_cycles)
        values_add(&pass->figures[TRACE_CYCLES], cycles);
    traced_calls_add(&pass->calls, sample);
}

struct lab_results lab_results_of(struct recording *recording)
{
    const struct recording_facts *facts = recording_facts(recording);
    struct lab_results results = {.facts = facts, .session = &facts->log->sampling.session};

    name_figures(&results);

    size_t *point_of_repeat = find_points(&results);

    if (results.session->method == METHOD_TRACE) {
        struct trace_pass pass = {.results = &results, .point_of_repeat = point_of_repeat};

        recording_visit(recording, &(struct flow_visitor){.sample = take_call, .context = &pass});
        finish_point(&pass);
    }
    free(point_of_repeat);
    return results;
}

void lab_results_clear(struct lab_results *results)
{
    for (size_t i = 0; i < results->point_count; i++) {
        free(results->points[i].figures);
        call_paths_clear(&results->points[i].paths);
    }
    free(results->points);
}

const struct lab_point *lab_end_of_bench(const struct lab_results *results, const struct lab_point *first)
{
    const struct lab_point *end = first;

    while (end < results->points + results->point_count && end->bench == first->bench)
        end++;
    return end;
}

struct path_budget lab_path_budget(const struct lab_results *results, size_t most)
{
    const size_t points = MAX(MIN(results->point_count, most), 1);

    return (struct path_budget){.points = points, .paths = most / points};
}
