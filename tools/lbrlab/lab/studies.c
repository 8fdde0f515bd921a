#include "tools/lbrlab/lab/studies.h"

/* Whether the outermost return, which is the last record, was mispredicted in most calls. */
static bool overflows_return_stack(const struct lab_point *point)
{
    uint64_t mispredicted = 0;

    for (const struct call_path *path = point->paths.items; path < point->paths.items + point->paths.count; path++)
        mispredicted += path->step_count > 0 ? path->steps[path->step_count - 1].mispredicted : 0;
    return 2 * mispredicted > point->calls;
}

/* From the deepest point down, since a shallow one may be mispredicted while it is cold. */
static struct study study_return_stack(const struct lab_point *first, const struct lab_point *end)
{
    const struct lab_point *fits = NULL, *overflows = NULL;
    struct study study = {.quantity = "return_stack_depth"};

    for (const struct lab_point *point = end; fits == NULL && point-- > first;) {
        if (point->paths.count > 0 && point->arg > 0)
            *(overflows_return_stack(point) ? &overflows : &fits) = point;
    }
    if (fits != NULL && overflows != NULL && overflows->arg == fits->arg + 1) {
        study.has_value = true;
        study.value = (int64_t)fits->arg;
        study.sentence = intern_format("The return stack holds %lu addresses", fits->arg);
    } else if (fits != NULL && overflows != NULL) {
        study.sentence =
            intern_format("The return stack holds from %lu to %lu addresses", fits->arg, overflows->arg - 1);
    } else if (fits != NULL) {
        study.sentence = intern_format("The return stack holds at least %lu addresses", fits->arg);
    } else if (overflows != NULL) {
        study.sentence = intern_format("The return stack holds fewer than %lu addresses", overflows->arg);
    } else {
        study.sentence = "The depth of the return stack takes a sweep, such as arg=1..40";
    }
    return study;
}

static struct study study_mispredict(const struct lab_point *point, bool has_cycles)
{
    struct study study = {
        .quantity = "mispredict_cycles",
        .sentence = has_cycles ? "The cost of a mispredict takes more calls, such as repeat=100"
                               : "Without cycles in its records, this CPU needs count events=cycles warmup=1",
    };

    for (const struct call_path *path = point->paths.items; path < point->paths.items + point->paths.count; path++) {
        if (path->step_count > 0 && path->steps->branch->branch_class == LBRLAB_COND && path->steps->has_cost) {
            study.has_value = true;
            study.value = path->steps->cost;
            study.sentence = intern_format("A mispredict costs %ld cycles", study.value);
        }
    }
    return study;
}

size_t find_studies(struct study studies[MAX_BENCHES], const struct lab_results *results)
{
    const struct sample_session *session = results->session;
    const bool shows_mispredicts = session->method == METHOD_TRACE && session->has_mispredict;
    size_t count = 0;

    for (size_t i = 0; shows_mispredicts && i < results->point_count;) {
        const struct lab_point *first = &results->points[i], *end = lab_end_of_bench(results, first);
        const char *name = first->bench->built_in ? first->bench->name : "";
        struct study study = {0};

        if (text_equal(name, "return-stack") && filter_keeps(session->filter, LBRLAB_RET, false))
            study = study_return_stack(first, end);
        else if (text_equal(name, "mispredict") && (session->filter & FILTER_ANY))
            study = study_mispredict(first, session->has_cycles);
        if (study.sentence != NULL) {
            study.bench = name;
            study.sentence = intern_format("%s%s.", study.sentence,
                                           results->facts->synthetic ? " (synthetic: this is the virtual LBR)" : "");
            studies[count++] = study;
        }
        i += (size_t)(end - first);
    }
    return count;
}
