#include "tools/lbrlab/score/score.h"

static bool is_scored(const struct labelled_record *entry, enum contender contender)
{
    return contender != CONTENDER_HARDWARE || entry->has_hardware_types;
}

label truth_for(const struct labelled_record *entry, enum contender contender)
{
    return contender == CONTENDER_HARDWARE ? entry->hardware_truth : entry->truth;
}

bool is_miss(const struct labelled_record *entry, enum contender contender)
{
    return is_scored(entry, contender) && entry->answers[contender] != truth_for(entry, contender);
}

struct score score_contender(const struct dataset *dataset, enum contender contender, const char *name)
{
    struct score score = {.contender = contender, .name = name};

    for (size_t i = 0; i < dataset->count; i++) {
        const struct labelled_record *entry = &dataset->entries[i];
        const label truth = truth_for(entry, contender);
        const label answer = entry->answers[contender];

        if (!is_scored(entry, contender))
            continue;
        score.matrix[truth][answer]++;
        score.expected[truth]++;
        score.answered[answer]++;
        score.records++;
        score.right += answer == truth;
    }
    return score;
}

size_t outside_agreement(const struct dataset *dataset, const struct score *outside, enum contender policy)
{
    size_t same = 0;

    for (size_t i = 0; i < dataset->count; i++) {
        const struct labelled_record *entry = &dataset->entries[i];
        label ours = entry->answers[policy];

        if (ours == LABEL_DROPPED && !outside->answered[LABEL_DROPPED])
            ours = LBRLAB_UNKNOWN;
        same += entry->captured && entry->answers[CONTENDER_OUTSIDE] == ours;
    }
    return same;
}
