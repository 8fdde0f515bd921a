#include <jansson.h>
#include <stdlib.h>

#include "tools/lbrlab/commands/accuracy/report.h"
#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/score/instruction.h"

static json_t *share(size_t part, size_t whole)
{
    return whole ? json_real((double)part / (double)whole) : json_null();
}

static json_t *count_of(size_t count)
{
    return json_integer((json_int_t)count);
}

/* A string, since JSON readers round large numbers. */
static json_t *address(uint64_t value)
{
    return json_sprintf("0x%lx", value);
}

static json_t *safe_string(const char *text)
{
    char *copy = safe_copy(text);
    json_t *string = json_string(copy);

    free(copy);
    return string;
}

static json_t *describe_class(const struct score *score, label truth)
{
    const size_t right = score->matrix[truth][truth];
    json_t *answers = json_object();

    for (label answer = 0; answer < LABEL_COUNT; answer++)
        if (score->matrix[truth][answer])
            json_object_set_new(answers, label_name(answer), count_of(score->matrix[truth][answer]));
    return json_pack("{so so so so so}", "records", count_of(score->expected[truth]), "right", count_of(right),
                     "precision", share(right, score->answered[truth]), "recall", share(right, score->expected[truth]),
                     "answers", answers);
}

static json_t *describe_miss(const struct labelled_record *entry, size_t id, enum classifier classifier)
{
    const struct instruction_text instruction = describe_instruction(entry);

    return json_pack("{so so ss ss ss ss so so ss ss}", "id", count_of(id), "log", safe_string(entry->log), "case",
                     entry->case_name, "label", entry->from_label, "truth", label_name(truth_for(entry, classifier)),
                     "answer", label_name(entry->answers[classifier]), "from", address(entry->record.from), "to",
                     address(entry->record.to), "bytes", instruction.bytes, "instruction", instruction.assembly);
}

static json_t *describe_score(const struct dataset *dataset, const struct score *score)
{
    json_t *classes = json_object();
    json_t *misses = json_array();

    for (label truth = 0; truth < LABEL_COUNT; truth++)
        if (score->expected[truth])
            json_object_set_new(classes, label_name(truth), must_have(describe_class(score, truth)));
    for (size_t i = 0; i < dataset->count; i++)
        if (is_miss(&dataset->entries[i], score->classifier))
            json_array_append_new(misses, must_have(describe_miss(&dataset->entries[i], i + 1, score->classifier)));

    json_t *described = must_have(json_pack("{so so so so so so}", "name", safe_string(score->name), "records",
                                            count_of(score->records), "right", count_of(score->right), "accuracy",
                                            share(score->right, score->records), "classes", classes, "misses", misses));

    if (score->classifier == CLASSIFIER_OUTSIDE)
        json_object_set_new(described, "agrees_with",
                            json_pack("{so so}", "exact", count_of(outside_agreement(dataset, score, CLASSIFIER_EXACT)),
                                      "perf", count_of(outside_agreement(dataset, score, CLASSIFIER_PERF))));
    return described;
}

void report_as_json(const struct dataset *dataset, const struct score *scores, size_t count)
{
    static const char *const keys[CLASSIFIER_COUNT] = {"exact", "perf", "hardware", "outside"};
    json_t *classifiers = json_object();

    for (size_t i = 0; i < count; i++)
        json_object_set_new(classifiers, keys[scores[i].classifier], describe_score(dataset, &scores[i]));

    json_t *report = must_have(json_pack("{so so so sb so}", "records", count_of(dataset->count), "captured",
                                         count_of(dataset->captured), "virtual", count_of(dataset->virtual_count),
                                         "damaged", dataset->damaged, "classifiers", classifiers));

    json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    putchar('\n');
    json_decref(report);
}
