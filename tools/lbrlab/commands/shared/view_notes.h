/* What every view says of its input after a pass: what was left out, missing or cut off, and whether it is synthetic.
 */
#ifndef COMMANDS_SHARED_VIEW_NOTES_H
#define COMMANDS_SHARED_VIEW_NOTES_H

#include "tools/lbrlab/profile/recording.h"

enum note_scope {
    NOTES_WITH_FILES,
    NOTES_WITHOUT_FILES, /* for a view that shows no symbols or code */
};

/* Untrusted text, for the caller to clear. */
struct strings list_notes(const struct recording *recording, enum note_scope scope);

/* Writes them to standard error, each after `subject`. */
void print_notes_as(const char *subject, const struct recording *recording, enum note_scope scope);
/* The same with files, after the input's path. */
void print_notes(const struct recording *recording);

#endif
