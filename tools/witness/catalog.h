/* Which of the suite's cases run under Linux, and under which of perf's filters. */
#ifndef TOOLS_WITNESS_CATALOG_H
#define TOOLS_WITNESS_CATALOG_H

#include "kernel/cases/suite.h"

enum subject_kind {
    SUBJECT_ASSEMBLED,
    SUBJECT_RANDOM,
    SUBJECT_KERNEL,   /* the kernel's own branches, of which there is no ground truth */
    SUBJECT_DEPTH,    /* the depth that Linux found */
    SUBJECT_MESSAGES, /* Linux's log */
};

struct subject {
    char name[CASE_NAME_SIZE];
    enum subject_kind kind;
    uint32_t filter; /* enum branch_filter */
    const struct assembled_case *assembled;
    uint64_t seed;
};

struct selection {
    const char *only; /* prefixes of names, with commas between; empty for all */
    uint64_t seed;
    uint32_t random;
};

/* Gives the next selected subject. `position` starts at 0. */
bool catalog_next(struct subject *subject, uint32_t *position, const struct selection *selection);
uint32_t catalog_count(const struct selection *selection);

/* A subject of one branch, to see whether anything is recorded. */
struct subject catalog_probe(void);

#endif
