/* Which of the suite's cases run under Linux, and under which of perf's filters. */
#ifndef TOOLS_WITNESS_CASES_H
#define TOOLS_WITNESS_CASES_H

#include "kernel/cases/suite.h"

enum linux_case_kind {
    CASE_ASSEMBLED,
    CASE_RANDOM,
    CASE_KERNEL,   /* the kernel's own branches, of which there is no ground truth */
    CASE_DEPTH,    /* the depth that Linux found */
    CASE_MESSAGES, /* Linux's log */
};

struct linux_case {
    char name[CASE_NAME_SIZE];
    enum linux_case_kind kind;
    uint32_t filter; /* enum branch_filter */
    const struct assembled_case *assembled;
    uint64_t seed;
};

struct selection {
    char only[4096]; /* prefixes of names, with commas between; empty for all. Every name would fit. */
    uint64_t seed;
    uint32_t random;
};

/* Gives the next selected case. `position` starts at 0. */
bool linux_cases_next(struct linux_case *subject, uint32_t *position, const struct selection *selection);
uint32_t linux_cases_count(const struct selection *selection);

/* False, with the reason, if a prefix in only= matches no case. */
bool linux_cases_check(const struct selection *selection, struct text *reason);

/* A case of one branch, to see whether anything is recorded. */
struct linux_case linux_cases_probe(void);

#endif
