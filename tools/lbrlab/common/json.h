/*
 * JSON by jansson, built one member at a time. Functions that are given a value take it over, and running out of memory
 * ends the program, so no caller checks a result.
 */
#ifndef TOOLS_COMMON_JSON_H
#define TOOLS_COMMON_JSON_H

#include <jansson.h>

#include "tools/lbrlab/common/strings.h"

void json_put(json_t *object, const char *key, json_t *value);
void json_append(json_t *array, json_t *value);

json_t *json_count(uint64_t count);
/* For a number that must not be rounded: from 2^63 up, where json_count would do that, it is a string. */
json_t *json_exact(uint64_t number);
/* A string such as "0x401000", since many readers round numbers of 64 bits. */
json_t *json_address(uint64_t address);
/* A safe copy of untrusted text; null for NULL. */
json_t *json_text(const char *text);
json_t *json_texts(const struct strings *texts);
/* Each is null if `whole` is 0. */
json_t *json_ratio(uint64_t part, uint64_t whole);
json_t *json_percent(uint64_t part, uint64_t whole);

#endif
