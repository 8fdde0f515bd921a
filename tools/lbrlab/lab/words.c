#include "tools/lbrlab/lab/words.h"

#include "lib/sample/explain.h"
#include "tools/lbrlab/common/numbers.h"

const char *lab_summary(const struct lab_results *results)
{
    const struct sample_session *session = results->session;
    struct text text = LOCAL_TEXT(TEXT_LINE_SIZE);

    text_add(&text, "%s, %u %s%s after %u warm-up%s", method_names[session->method], session->repeats,
             session->method == METHOD_SAMPLE ? "repeat" : "call", plural(session->repeats), session->warmups,
             plural(session->warmups));
    if (session->points > 1)
        text_add(&text, " at each of %u points", session->points);
    text_add(&text, ", in ring %u", session->ring);
    if (session->method != METHOD_COUNT && !(session->filter & FILTER_ANY)) {
        text_add(&text, ", filter ");
        filter_add_words(&text, session->filter);
    }
    if (results->facts->cpu[0] != '\0')
        text_add(&text, ", on %s", results->facts->cpu);
    return intern(text.data);
}

const char *lab_figure_legend(const struct lab_results *results)
{
    static const char *const legends[] = {
        [METHOD_SAMPLE] =
            "Each is a repeat's total for one call, harness included. An unfinished call widens the range.",
        [METHOD_TRACE] = "Each is a sum over the records of one call, which are of taken branches only.",
        [METHOD_COUNT] = "Each is the count of one call, less that of an empty benchmark.",
    };

    return legends[results->session->method];
}

const char *lab_figure_text(const struct spread *figure)
{
    if (!figure->is_known)
        return "";
    if (figure->least == figure->most)
        return intern_format("%lu", figure->median);
    return intern_format("%lu (%lu..%lu)", figure->median, figure->least, figure->most);
}

const char *lab_point_remark(const struct lab_point *point)
{
    struct text text = LOCAL_TEXT(TEXT_LINE_SIZE);

    if (ending_is_broken(point->ending))
        text_add(&text, "; %s", point->ending == ENDING_CRASHED ? "crashed" : "timed out");
    if (point->left_out > 0)
        text_add(&text, "; %lu call%s left out", point->left_out, plural(point->left_out));
    if (point->cut > 0)
        text_add(&text, "; oldest records lost in %lu call%s", point->cut, plural(point->cut));
    return intern(text.data + (text.length > 0 ? text_length("; ") : 0));
}

const char *lab_path_title(const struct lab_results *results, const struct lab_point *point, size_t path_index)
{
    const struct call_path *path = &point->paths.items[path_index];
    struct text text = LOCAL_TEXT(TEXT_LINE_SIZE);

    point_add_name(&text, results->session, point->bench, point->arg);
    text_add(&text, ", path %zu of %zu: %u of %lu call%s, ", path_index + 1, point->paths.count, path->calls,
             point->calls, plural(point->calls));
    text_add(&text, "%s%zu taken branch%s", path->is_cut ? "the last " : "", path->step_count,
             path->step_count == 1 ? "" : "es");
    if (path->is_cut)
        text_add(&text, "; older ones were lost to the depth of %u", results->session->depth);
    return intern(text.data);
}

const char *lab_path_legend(const struct lab_results *results)
{
    if (!results->session->has_cycles)
        return "Oldest first. This CPU's records have no cycles.";
    return "Oldest first. Least, median and p90 are cycles since the record before; cost is what a mispredict added to "
           "the next.";
}
