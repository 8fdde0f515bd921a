/* One classifier's confusion matrix. */
#ifndef TOOLS_SCORE_SCORE_H
#define TOOLS_SCORE_SCORE_H

#include "tools/lbrlab/score/dataset.h"

struct score {
    enum classifier classifier;
    const char *name;
    size_t matrix[LABEL_COUNT][LABEL_COUNT]; /* by truth, then answer */
    size_t expected[LABEL_COUNT];            /* the sums of its rows */
    size_t answered[LABEL_COUNT];            /* and of its columns */
    size_t records, right;
};

struct score score_classifier(const struct dataset *dataset, enum classifier classifier, const char *name);

/* The hardware is held to the types that Intel specifies, which call every far transfer and event `other`. */
label truth_for(const struct labelled_record *entry, enum classifier classifier);

bool is_miss(const struct labelled_record *entry, enum classifier classifier);

/*
 * On how many captured records the outside classifier answered as `policy` did. If it never drops a record, `unknown`
 * stands for `dropped`.
 */
size_t outside_agreement(const struct dataset *dataset, const struct score *outside, enum classifier policy);

#endif
