#include "tools/lbrlab/judge/results.h"

#include <stdio.h>

int outcome_badness(enum outcome outcome)
{
    static const int badness[] = {
        [OUTCOME_PASS] = 0, [OUTCOME_SKIP] = 1, [OUTCOME_FAIL] = 2, [OUTCOME_BROKEN] = 3, [OUTCOME_DISTURBED] = 3};

    return badness[outcome];
}

struct key_map results_of_core(const struct run_report *report, uint32_t core_number)
{
    struct key_map results = STRING_MAP(struct named_result);

    for (size_t i = 0; i < report->case_count; i++) {
        const struct case_report *one = &report->cases[i];

        if (one->core_number != core_number)
            continue;

        struct named_result *result = key_map_get(&results, one->name, NULL);

        if (result->worst == NULL || outcome_badness(one->outcome) > outcome_badness(result->outcome)) {
            result->outcome = one->outcome;
            result->worst = one;
        }
    }
    return results;
}

bool record_format_is_known(const struct core_report *core)
{
    return core->judgement.caps.architectural || !core_is_under_linux(&core->evidence);
}

void describe_record_format(char word[RECORD_FORMAT_SIZE], const struct core_report *core)
{
    const struct lbr_caps *caps = &core->judgement.caps;

    if (!record_format_is_known(core))
        word[0] = '\0';
    else if (caps->architectural)
        snprintf(word, RECORD_FORMAT_SIZE, "architectural");
    else
        snprintf(word, RECORD_FORMAT_SIZE, "%u", (unsigned)caps->format);
}
