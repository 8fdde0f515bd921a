#include "tools/lbrlab/judge/results.h"

int outcome_badness(enum outcome outcome)
{
    static const int badness[] = {
        [OUTCOME_PASS] = 0, [OUTCOME_SKIP] = 1, [OUTCOME_FAIL] = 2, [OUTCOME_BROKEN] = 3, [OUTCOME_DISTURBED] = 3};

    return badness[outcome];
}

static struct named_result key_of(const char *name)
{
    struct named_result key = {0};

    text_set(key.name, sizeof key.name, "%s", name);
    return key;
}

struct key_map results_of_core(const struct run_report *report, uint32_t core_number)
{
    struct key_map results = KEY_MAP(struct named_result, sizeof key_of("").name);

    for (size_t i = 0; i < report->case_count; i++) {
        const struct case_report *one = &report->cases[i];

        if (one->core_number != core_number)
            continue;

        const struct named_result key = key_of(one->name);
        struct named_result *result = key_map_get(&results, &key, NULL);

        if (result->worst == NULL || outcome_badness(one->outcome) > outcome_badness(result->outcome)) {
            result->outcome = one->outcome;
            result->worst = one;
        }
    }
    return results;
}

const struct named_result *results_find(const struct key_map *results, const char *name)
{
    const struct named_result key = key_of(name);

    return key_map_find(results, &key);
}

bool record_format_is_known(const struct core_report *core)
{
    return core->judgement.caps.architectural || core->evidence.under_linux.release[0] == '\0';
}

void describe_record_format(char word[RECORD_FORMAT_SIZE], const struct core_report *core)
{
    const struct lbr_caps *caps = &core->judgement.caps;

    if (!record_format_is_known(core))
        word[0] = '\0';
    else if (caps->architectural)
        text_set(word, RECORD_FORMAT_SIZE, "architectural");
    else
        text_set(word, RECORD_FORMAT_SIZE, "%u", (unsigned)caps->format);
}
