/* One core's cases by name. A case that ran several times has its worst result. */
#ifndef TOOLS_JUDGE_RESULTS_H
#define TOOLS_JUDGE_RESULTS_H

#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/judge/report.h"

struct named_result {
    char *name;
    enum outcome outcome;
    const struct case_report *worst; /* the first with that outcome; lasts as long as the report */
};

/* Rises from pass through skip and fail to broken. */
int outcome_badness(enum outcome outcome);

/* Items are struct named_result, by name and in the log's order. The caller clears the map. */
struct key_map results_of_core(const struct run_report *report, uint32_t core_number);

enum { RECORD_FORMAT_SIZE = 16 };

/* Ring 3 cannot read a model-specific LBR's format; the one in the caps is only how the witness stores its records. */
bool record_format_is_known(const struct core_report *core);
/* A number, "architectural", or empty if it is not known. */
void describe_record_format(char word[RECORD_FORMAT_SIZE], const struct core_report *core);

#endif
