/* The labelled records of logs: every record that ground truth expects, with what each witness called it. */
#ifndef TOOLS_SCORE_DATASET_H
#define TOOLS_SCORE_DATASET_H

#include <stdio.h>

#include "lib/check/evidence.h"
#include "tools/lbrlab/score/label.h"

enum { DATASET_MAX_ENTRIES = 1 << 22 };

enum classifier {
    CLASSIFIER_EXACT,
    CLASSIFIER_PERF,
    CLASSIFIER_HARDWARE,
    CLASSIFIER_OUTSIDE,
    CLASSIFIER_COUNT,
};

struct labelled_record {
    const char *log;
    char case_name[CASE_NAME_SIZE];
    char from_label[LABEL_SIZE];
    bool from_ring3, to_ring3;
    bool captured;
    bool has_hardware_types;  /* its CPU has */
    struct lbr_record record; /* unless captured, just the expected addresses */
    struct code_bytes code;
    uint8_t vectors[VECTOR_COUNT / 8]; /* a bit for each whose handler is at TO */
    bool events_only;
    label truth;
    label hardware_truth; /* the type that Intel specifies */
    label answers[CLASSIFIER_COUNT];
};

/* Start from a zeroed one, and free `entries`. An entry's id is its index plus one. */
struct dataset {
    struct labelled_record *entries;
    size_t count, capacity;
    size_t captured;
    size_t virtual_count; /* how many the virtual LBR stands behind */
    bool damaged;
};

/* Adds the last attempt at each case, and warns of damage. False after saying why the log adds nothing. */
bool dataset_add_log(struct dataset *dataset, const char *path);

/* Writes the captured entries as a table for `lbrlab classify`; unless `labelled`, without what gives truth away. */
void dataset_write(const struct dataset *dataset, bool labelled, FILE *output);

/* The entry's code in hexadecimal; "-" if there is none. */
void format_code(const struct code_bytes *code, char text[2 * MAX_INSTRUCTION_SIZE + 1]);

#endif
