#include "tools/lbrlab/judge/differences.h"

#include <stdio.h>
#include <string.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/judge/results.h"

struct differences differences_empty(void)
{
    return (struct differences){.rows = STRING_MAP(struct difference_row)};
}

const char *difference_value(const struct difference_row *row, size_t machine)
{
    return machine < row->value_count ? row->values[machine] : NULL;
}

/* NULL if there is no room for another. */
static struct difference_row *find_row(struct differences *differences, const char *case_name, const char *name)
{
    char *key = format_string("%s\t%s", case_name, name);
    struct difference_row *row = key_map_find(&differences->rows, key);

    if (row == NULL && differences->rows.count == DIFFERENCES_MAX_ROWS) {
        differences->too_large = true;
    } else if (row == NULL) {
        row = key_map_get(&differences->rows, key, NULL);
        row->case_name = case_name[0] != '\0' ? copy_string(case_name) : NULL;
        row->name = name[0] != '\0' ? copy_string(name) : NULL;
    }
    free(key);
    return row;
}

/* Gives the newest machine a value, or adds to the one that it has. Returns as find_row does. */
static struct difference_row *add_value(struct differences *differences, const char *case_name, const char *name,
                                        const char *value)
{
    struct difference_row *row = find_row(differences, case_name, name);

    if (row == NULL)
        return NULL;
    while (row->value_count < differences->machine_count)
        APPEND(row->values, row->value_count, NULL);

    char **cell = &row->values[differences->machine_count - 1], *earlier = *cell;

    *cell = earlier != NULL ? format_string("%s; %s", earlier, value) : copy_string(value);
    free(earlier);
    return row;
}

static void add_lbr(struct differences *differences, const struct core_report *core)
{
    const struct lbr_caps *caps = &core->judgement.caps;
    const bool has_lbr = core->judgement.verdict == VERDICT_PASS;
    struct difference_row *layouts = add_value(differences, "", "LBR", has_lbr ? caps->layout->name : "none");
    char word[RECORD_FORMAT_SIZE];

    if (layouts != NULL)
        layouts->applies_without_lbr = true;
    if (!has_lbr)
        return;
    snprintf(word, sizeof word, "%u", caps->depth);
    add_value(differences, "", "depth", word);
    describe_record_format(word, core);
    if (record_format_is_known(core))
        add_value(differences, "", "format", word);
}

static void add_case(struct differences *differences, const struct named_result *result)
{
    const struct difference_row *outcomes = add_value(differences, result->name, "", outcome_word(result->outcome));

    for (size_t i = 0; i < result->worst->observation_count; i++) {
        const struct observation *seen = &result->worst->observations[i];
        struct difference_row *row = add_value(differences, result->name, seen->name, seen->value);

        if (row != NULL)
            row->outcomes = outcomes;
    }
}

static void add_machine(struct differences *differences, const struct run_report *report,
                        const struct core_report *core)
{
    struct key_map results = results_of_core(report, core->evidence.number);
    char buffer[TEXT_LINE_SIZE];
    struct text suffix = text_over(buffer, sizeof buffer);

    if (report->run->number > 1)
        text_add(&suffix, ", run %u", report->run->number);
    if (report->core_count > 1)
        text_add(&suffix, ", core %u", core->evidence.number);

    const struct compared_machine machine = {
        .name = format_string("%s%s", report->path, buffer),
        .cpu = copy_string(core->evidence.identity.brand),
        .verdict = report->verdict,
        .has_lbr = core->judgement.verdict == VERDICT_PASS,
    };

    APPEND(differences->machines, differences->machine_count, machine);
    add_lbr(differences, core);
    for (size_t i = 0; i < results.count; i++)
        add_case(differences, key_map_item(&results, i));
    key_map_clear(&results);
}

void differences_add(struct differences *differences, const struct run_report *report)
{
    if (report->core_count == 0 || report->sampling.has_session)
        return;
    differences->runs++;
    differences->too_large |= differences->machine_count + report->core_count > DIFFERENCES_MAX_MACHINES;
    for (size_t i = 0; i < report->core_count && !differences->too_large; i++)
        add_machine(differences, report, &report->cores[i]);
}

static bool is_same(const char *left, const char *right)
{
    return left != NULL && right != NULL ? text_equal(left, right) : left == right;
}

/*
 * Whether a machine's value, or its lack of one, counts in a row. A machine without an LBR ran no case, and one that
 * did not pass a case may have stopped before it could observe anything.
 */
static bool is_comparable(const struct differences *differences, const struct difference_row *row, size_t machine)
{
    if (row->outcomes == NULL)
        return row->applies_without_lbr || differences->machines[machine].has_lbr;
    return difference_value(row, machine) != NULL ||
           is_same(difference_value(row->outcomes, machine), outcome_word(OUTCOME_PASS));
}

static bool row_differs(const struct differences *differences, const struct difference_row *row)
{
    size_t first = 0;

    while (first < differences->machine_count && !is_comparable(differences, row, first))
        first++;
    for (size_t machine = first + 1; machine < differences->machine_count; machine++) {
        if (is_comparable(differences, row, machine) &&
            !is_same(difference_value(row, machine), difference_value(row, first)))
            return true;
    }
    return false;
}

static int compare_rows(const void *left, const void *right)
{
    return strverscmp((*(const struct difference_row *const *)left)->key,
                      (*(const struct difference_row *const *)right)->key);
}

void differences_finish(struct differences *differences)
{
    differences->differing = key_map_sorted(&differences->rows, compare_rows);
    for (size_t i = 0; i < differences->rows.count && !differences->too_large; i++) {
        if (row_differs(differences, differences->differing[i]))
            differences->differing[differences->differing_count++] = differences->differing[i];
    }
}

void differences_clear(struct differences *differences)
{
    for (size_t i = 0; i < differences->rows.count; i++) {
        struct difference_row *row = key_map_item(&differences->rows, i);

        strings_clear(&(struct strings){.items = row->values, .count = row->value_count});
        free(row->case_name);
        free(row->name);
    }
    for (size_t i = 0; i < differences->machine_count; i++) {
        free(differences->machines[i].name);
        free(differences->machines[i].cpu);
    }
    key_map_clear(&differences->rows);
    free(differences->machines);
    free(differences->differing);
}
