/* Finds a word in a list of names, or the name that was probably meant. */
#ifndef LIB_OPTIONS_NAMES_H
#define LIB_OPTIONS_NAMES_H

#include "lib/text.h"

struct name_list {
    const char *(*at)(const void *source, size_t index); /* gives the names in turn, then NULL */
    const void *source;
};

/* For an array of names that ends with NULL. */
const char *name_in_array(const void *array, size_t index);
/* clang-format off */
#define NAMES(...) {.at = name_in_array, .source = (const char *const[]){__VA_ARGS__, NULL}}
/* clang-format on */

/* NULL past the last. A zeroed list is empty. */
const char *names_at(struct name_list names, size_t index);

bool names_find(struct name_list names, const char *word, size_t *index);

/* True if `word` is a name, or one typing mistake away from one. */
bool names_resemble(struct name_list names, const char *word);

/* NULL if no name is near enough to suggest. */
const char *names_nearest(struct name_list names, const char *word);

/* Appends "a, b or c". */
void names_add_all(struct text *text, struct name_list names);

#endif
