/* Keeps what the hardware spoilt out of an export, by the views' own rules. Tools that read perf.data trust every
 * record. */
#ifndef COMMANDS_EXPORT_CLEANER_H
#define COMMANDS_EXPORT_CLEANER_H

#include "tools/lbrlab/perfdata/writer.h"
#include "tools/lbrlab/profile/recording.h"

struct export_cleaner {
    struct recording *recording; /* NULL if all is to be kept */
    uint64_t records;            /* written so far */
};

/* Sets the plan's filter. Unless `raw`, it reads the log again, as a recording whose files are those of the plan. */
void cleaner_attach(struct export_cleaner *cleaner, struct export_plan *plan, const char *path, int descriptor,
                    bool raw);

/* After the writing, says what was left out. */
void cleaner_finish(struct export_cleaner *cleaner);

#endif
