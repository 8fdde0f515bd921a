/* perf's branch filters: the words of `perf record -j`, and what each asks of the LBR and of software. */
#ifndef LIB_LBR_PERF_FILTER_H
#define LIB_LBR_PERF_FILTER_H

#include "lib/lbr/mode.h"
#include "lib/lbrlab.h"

/* A filter is a set of these. The values are those of PERF_SAMPLE_BRANCH_*, and logs store them. */
enum branch_filter {
    FILTER_USER = 1 << 0,
    FILTER_KERNEL = 1 << 1,
    FILTER_ANY = 1 << 3,
    FILTER_ANY_CALL = 1 << 4,
    FILTER_ANY_RET = 1 << 5,
    FILTER_IND_CALL = 1 << 6,
    FILTER_ABORT_TX = 1 << 7,
    FILTER_IN_TX = 1 << 8,
    FILTER_NO_TX = 1 << 9,
    FILTER_COND = 1 << 10,
    FILTER_CALL_STACK = 1 << 11,
    FILTER_IND_JUMP = 1 << 12,
    FILTER_CALL = 1 << 13,
};

struct filter_word {
    const char *word;
    uint32_t bit; /* enum branch_filter; 0 for a word that asks for what is always given */

    /* The rest is for the words that name a type of branch, and otherwise 0. Modes are sets of enum lbr_mode. */
    uint32_t classes;      /* bit n: a record of enum lbrlab_class n is kept */
    uint32_t mode;         /* what the LBR must record for that */
    uint32_t nehalem_mode; /* what Linux records in its place, where it takes the jump bits to cover calls too */
};

/* NULL past the last. */
const struct filter_word *filter_word_at(size_t index);

/* Appends the filter as words with commas between. */
void filter_add_words(struct text *text, uint32_t filter);

/* Whether the filter's words for types and transactions let such a record through. Rings are left to the caller. */
bool filter_keeps(uint32_t filter, enum lbrlab_class branch_class, bool in_transaction);

#endif
