/* A way to print the reports of judged logs. Each writes to standard output as the reports come. */
#ifndef COMMANDS_SHARED_CHECK_FORMAT_H
#define COMMANDS_SHARED_CHECK_FORMAT_H

#include "tools/lbrlab/judge/differences.h"

/* All that has been printed so far. */
struct totals {
    uint32_t entries; /* runs and refused files */
    uint32_t by_verdict[VERDICT_COUNT];
    enum verdict worst;
    const struct differences *differences; /* only at the end; NULL without a table */
};

/* All but `run` may be NULL. */
struct check_format {
    void (*begin)(void);
    void (*comment)(const char *text); /* of the log, before its run is reported */
    void (*run)(const struct totals *totals, const struct run_report *report);
    /* A file that could not be read, or a console that stayed silent. Both strings are untrusted. */
    void (*refusal)(const struct totals *totals, const char *path, enum verdict verdict, const char *cause);
    void (*end)(const struct totals *totals);
};

extern const struct check_format text_format, brief_format;

#endif
