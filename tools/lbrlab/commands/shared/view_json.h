/* The JSON objects that several views have. What is not known is null. */
#ifndef COMMANDS_SHARED_VIEW_JSON_H
#define COMMANDS_SHARED_VIEW_JSON_H

#include "tools/lbrlab/commands/shared/view.h"
#include "tools/lbrlab/common/json.h"

/* Adds "file" and "line", and "inlined": each function that the line was inlined through, with the line that calls it.
 */
void json_put_source(json_t *object, struct source_line line);
json_t *place_json(const struct place *place);
/* Null if it is empty. */
json_t *cycles_json(const struct cycle_histogram *histogram);
/* The member "input" of every view, after its pass: the facts, the counts of what was left out, and the notes. */
json_t *input_json(const struct recording *recording, enum note_scope scope);

#endif
