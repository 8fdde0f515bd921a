#include "tools/lbrlab/score/score.h"

static bool is_scored(const struct labelled_record *entry, enum classifier classifier)
{
    return classifier != CLASSIFIER_HARDWARE || entry->has_hardware_types;
}

label truth_for(const struct labelled_record *entry, enum classifier classifier)
{
    return classifier == CLASSIFIER_HARDWARE ? entry->hardware_truth : entry->truth;
}

bool is_miss(const struct labelled_record *entry, enum classifier classifier)
{
    return is_scored(entry, classifier) && entry->answers[classifier] != truth_for(entry, classifier);
}

struct score score_classifier(const struct dataset *dataset, enum classifier classifier, const char *name)
{
    struct score score = {.classifier = classifier, .name = name};

    for (size_t i = 0; i < dataset->count; i++) {
        const struct labelled_record *entry = &dataset->entries[i];
        const label truth = truth_for(entry, classifier);
        const label answer = entry->answers[classifier];

        if (!is_scored(entry, classifier))
            continue;
        score.matrix[truth][answer]++;
        score.expected[truth]++;
        score.answered[answer]++;
        score.records++;
        score.right += answer == truth;
    }
    return score;
}

size_t outside_agreement(const struct dataset *dataset, const struct score *outside, enum classifier policy)
{
    size_t same = 0;

    for (size_t i = 0; i < dataset->count; i++) {
        const struct labelled_record *entry = &dataset->entries[i];
        label ours = entry->answers[policy];

        if (ours == LABEL_DROPPED && !outside->answered[LABEL_DROPPED])
            ours = LBRLAB_UNKNOWN;
        same += entry->captured && entry->answers[CLASSIFIER_OUTSIDE] == ours;
    }
    return same;
}
