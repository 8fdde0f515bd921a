/* Pieces of output that the views share. */
#ifndef COMMANDS_SHARED_VIEW_JSON_H
#define COMMANDS_SHARED_VIEW_JSON_H

#include <jansson.h>

#include "tools/lbrlab/profile/cycles.h"
#include "tools/lbrlab/symbols/object.h"

/* 0 if `whole` is. */
static inline double percent_of(uint64_t part, uint64_t whole)
{
    return whole > 0 ? 100.0 * (double)part / (double)whole : 0.0;
}

json_t *view_json_count(uint64_t count);
/* A string such as "0x401000", since JSON's numbers cannot hold every address. */
json_t *view_json_address(uint64_t address);
/* Untrusted text; null for NULL. */
json_t *view_json_text(const char *text);
/* Null if `whole` is 0. */
json_t *view_json_percent(uint64_t part, uint64_t whole);
/* {object, address, symbol, offset, file, line}, with null for what is not known. */
json_t *view_json_place(const struct place *place);
/* {count, sum, mean, median, p90, saturated}; null if it is empty. */
json_t *view_json_cycles(const struct cycle_histogram *histogram);

/* Writes the document to standard output, and releases it. */
void view_print_json(json_t *document);
/* The same on one line, with no line end: for a piece of a document that is too long to be held in memory. */
void view_put_json(json_t *value);

/* A line, in bold if `colour` is set. */
void view_put_heading(bool colour, const char *text);

#endif
