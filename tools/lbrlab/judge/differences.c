/* A row's key is "CASE\tNAME", of which either may be empty. Its cells share one copy of each word. */
#include "tools/lbrlab/judge/differences.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/judge/results.h"

/* Sets the newest machine's cell, or adds to what it says. */
static void put(struct differences *differences, const char *case_name, const char *name, const char *value)
{
    const size_t column = json_array_size(differences->machines) - 1;
    char key[TEXT_LINE_SIZE], joined[TEXT_LINE_SIZE];

    text_set(key, sizeof key, "%s\t%s", case_name, name);
    if (json_object_get(differences->rows, key) == NULL) {
        differences->too_large |= json_object_size(differences->rows) == DIFFERENCES_MAX_ROWS;
        if (differences->too_large)
            return;
        json_object_set_new(differences->rows, key, must_have(json_array()));
    }

    json_t *cells = json_object_get(differences->rows, key);

    while (json_array_size(cells) <= column)
        json_array_append_new(cells, json_null());

    const char *earlier = json_string_value(json_array_get(cells, column));

    text_set(joined, sizeof joined, "%s%s%s", earlier != NULL ? earlier : "", earlier != NULL ? "; " : "", value);
    if (json_object_get(differences->words, joined) == NULL)
        json_object_set_new(differences->words, joined, must_have(json_string(joined)));
    json_array_set(cells, column, json_object_get(differences->words, joined));
}

static void add_machine(struct differences *differences, const struct run_report *report,
                        const struct core_report *core)
{
    struct key_map results = results_of_core(report, core->evidence.number);
    const struct lbr_caps *caps = &core->judgement.caps;
    char suffix[64], word[RECORD_FORMAT_SIZE];
    struct text text = text_over(suffix, sizeof suffix);

    if (report->run->number > 1)
        text_add(&text, ", run %u", report->run->number);
    if (report->core_count > 1)
        text_add(&text, ", core %u", core->evidence.number);
    json_array_append_new(differences->machines, must_have(json_pack("{ss+ ss ss}", "name", report->path, suffix, "cpu",
                                                                     core->evidence.identity.brand, "verdict",
                                                                     verdict_name(report->verdict))));
    put(differences, "", "LBR", core->judgement.verdict == VERDICT_PASS ? caps->layout->name : "none");
    if (core->judgement.verdict == VERDICT_PASS) {
        text_set(word, sizeof word, "%u", caps->depth);
        put(differences, "", "depth", word);
        describe_record_format(word, core);
        if (record_format_is_known(core))
            put(differences, "", "format", word);
    }
    for (size_t i = 0; i < results.count; i++) {
        const struct named_result *result = key_map_item(&results, i);
        const struct strings *observed = &result->worst->observations;

        put(differences, result->name, "", outcome_word(result->outcome));
        for (size_t j = 0; j < observed->count; j += 2)
            put(differences, result->name, observed->items[j], observed->items[j + 1]);
    }
    key_map_clear(&results);
}

void differences_add(struct differences *differences, const struct run_report *report)
{
    if (report->core_count == 0 || report->sampling.has_session)
        return;
    if (differences->runs++ == 0) {
        differences->machines = must_have(json_array());
        differences->rows = must_have(json_object());
        differences->words = must_have(json_object());
    }
    differences->too_large |= json_array_size(differences->machines) + report->core_count > DIFFERENCES_MAX_MACHINES;
    for (size_t i = 0; i < report->core_count && !differences->too_large; i++)
        add_machine(differences, report, &report->cores[i]);
}

static const char *cell(const json_t *cells, size_t column)
{
    return json_string_value(json_array_get(cells, column));
}

/* A machine with no LBR has no say about cases, and one that did not pass a case may lack its observations. */
static bool is_comparable(const struct differences *differences, const json_t *cells, const json_t *outcomes,
                          size_t column)
{
    if (outcomes == NULL)
        return cell(json_object_get(differences->rows, "\tdepth"), column) != NULL;
    return cell(cells, column) != NULL ||
           (cell(outcomes, column) != NULL && text_equal(cell(outcomes, column), outcome_word(OUTCOME_PASS)));
}

static bool row_differs(const struct differences *differences, const char *key)
{
    const json_t *cells = json_object_get(differences->rows, key);
    const size_t case_length = strcspn(key, "\t");
    const json_t *outcomes =
        key[case_length + 1] != '\0' ? json_object_getn(differences->rows, key, case_length + 1) : NULL;
    const char *first = NULL;
    bool has_first = false;

    for (size_t column = 0; column < json_array_size(differences->machines); column++) {
        if (!text_equal(key, "\tLBR") && !is_comparable(differences, cells, outcomes, column))
            continue;
        if (has_first && cell(cells, column) != first)
            return true;
        first = cell(cells, column);
        has_first = true;
    }
    return false;
}

static json_t *row_to_json(const struct differences *differences, const char *key)
{
    json_t *cells = json_object_get(differences->rows, key);
    const size_t case_length = strcspn(key, "\t");
    const char *name = key + case_length + 1;

    while (json_array_size(cells) < json_array_size(differences->machines))
        json_array_append_new(cells, json_null());
    return must_have(json_pack("{so ss? sO}", "case", case_length > 0 ? json_stringn(key, case_length) : json_null(),
                               "name", name[0] != '\0' ? name : NULL, "values", cells));
}

static int compare_keys(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static json_t *differing_rows(const struct differences *differences)
{
    json_t *rows = must_have(json_array());
    struct strings keys = {0};

    for (void *place = json_object_iter(differences->rows); place != NULL;
         place = json_object_iter_next(differences->rows, place)) {
        if (row_differs(differences, json_object_iter_key(place)))
            strings_add(&keys, json_object_iter_key(place));
    }
    if (keys.count > 0)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_keys);
    for (size_t i = 0; i < keys.count; i++)
        json_array_append_new(rows, row_to_json(differences, keys.items[i]));
    strings_clear(&keys);
    return rows;
}

json_t *differences_finish(struct differences *differences)
{
    json_t *table = NULL;

    if (differences->runs > 1 && differences->too_large)
        print_error("no table of differences: it holds at most %d machines and %d rows", DIFFERENCES_MAX_MACHINES,
                    DIFFERENCES_MAX_ROWS);
    else if (differences->runs > 1)
        table = must_have(json_pack("{sO so}", "machines", differences->machines, "rows", differing_rows(differences)));
    json_decref(differences->machines);
    json_decref(differences->rows);
    json_decref(differences->words);
    *differences = (struct differences){0};
    return table;
}
