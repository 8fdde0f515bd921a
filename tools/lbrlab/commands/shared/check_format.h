/* The ways that `lbrlab check` can print its reports. Each writes to standard output as the reports come. */
#ifndef COMMANDS_SHARED_CHECK_FORMAT_H
#define COMMANDS_SHARED_CHECK_FORMAT_H

#include "tools/lbrlab/judge/differences.h"
#include "tools/lbrlab/judge/report.h"

/* All that has been printed so far. */
struct totals {
    uint32_t entries; /* runs and refused files */
    uint32_t by_verdict[VERDICT_COUNT];
    enum verdict worst;
    json_t *differences; /* only at the end; NULL without a table */
};

struct format {
    void (*begin)(void); /* may be NULL */
    void (*run)(const struct totals *totals, const struct run_report *report);
    /* A file that could not be read, or a console that stayed silent. Both strings are safe to show. May be NULL. */
    void (*refusal)(const struct totals *totals, const char *path, enum verdict verdict, const char *cause);
    void (*end)(const struct totals *totals);
};

extern const struct format text_format, brief_format, json_format, junit_format;

#endif
