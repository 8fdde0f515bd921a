/* A growing list of strings. Zero is empty. */
#ifndef TOOLS_COMMON_STRINGS_H
#define TOOLS_COMMON_STRINGS_H

#include "lib/text.h"

struct strings {
    char **items;
    size_t count;
};

/* Adds a copy. */
void strings_add(struct strings *strings, const char *string);
/* A sink that adds each line. */
struct line_sink strings_sink(struct strings *strings);
void strings_clear(struct strings *strings);

#endif
