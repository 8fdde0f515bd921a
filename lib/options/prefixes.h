/* Lists of the beginnings of case names, with commas between, as only= and require= take them. */
#ifndef LIB_OPTIONS_PREFIXES_H
#define LIB_OPTIONS_PREFIXES_H

#include "lib/text.h"

/* A stretch of such a list. */
struct prefix {
    const char *start;
    size_t length;
};

/* Takes the first prefix off `*list`. False at its end. */
bool prefix_take(const char **list, struct prefix *prefix);

bool prefix_matches(struct prefix prefix, const char *name);

/* Whether any prefix of the list matches. An empty list matches nothing. */
bool prefixes_match(const char *list, const char *name);

#endif
