/* A KEY=VALUE option as one row of a table, which says how to read it, where it goes and how to write it again. */
#ifndef LIB_OPTIONS_KEY_H
#define LIB_OPTIONS_KEY_H

#include "lib/options/names.h"

struct key;

/* How a value is spelt. `field` is where it is kept. */
struct key_type {
    /* After false the field is as it was, and `expected` describes what the key takes besides its names. */
    bool (*read)(const struct key *key, void *field, const char *value, struct text *expected);
    void (*write)(const struct key *key, const void *field, struct text *text);
};

/* Which of the image's commands a key concerns. Only their logs give its value. */
enum key_scope {
    FOR_ANY_COMMAND,
    FOR_CASES,
    FOR_BENCHMARKS, /* sample, trace and count */
    FOR_RECORDING,  /* sample and trace */
    FOR_SAMPLING,
    FOR_COUNTING,
};

/* A table of these ends with one that has no name. */
struct key {
    const char *name;
    const struct key_type *type;
    size_t offset, size;    /* of its field; use KEY_FIELD */
    const char *initial;    /* the default, as it would be typed; NULL leaves the field zero */
    uint64_t least, most;   /* of a number */
    const char *unit;       /* follows that range in a complaint, or is NULL */
    struct name_list names; /* the words that it takes, if any */
    enum key_scope scope;
    bool always_logged; /* even when it has its default */
};

#define KEY_FIELD(structure, member)                                                                                   \
    .offset = offsetof(struct structure, member), .size = sizeof((struct structure *)0)->member

/* A uint32_t or a uint64_t, in decimal or after 0x. */
extern const struct key_type key_number;
/* An enumeration or a bool: the index of one of the key's names. */
extern const struct key_type key_choice;
/* A char array, with a list for prefixes.h. The second adds each value to the list, and an empty value clears it. */
extern const struct key_type key_prefixes, key_more_prefixes;

/* In these, `values` is the structure that the table's fields are in. It must be zeroed for the first. */
void keys_set_defaults(const struct key *table, void *values);
/* On a mistake, leaves `values` alone, appends what is wrong to `complaint` and returns false. */
bool key_apply(const struct key *key, void *values, const char *value, struct text *complaint);
/* Appends the value as it would be typed. */
void key_write(const struct key *key, const void *values, struct text *text);

/* An index in this list is one in the table. */
struct name_list keys_names(const struct key *table);

/* Pieces for other types. */
void key_write_number(const struct key *key, const void *field, struct text *text);
void key_write_string(const struct key *key, const void *field, struct text *text);
/* Takes a decimal or 0x number off the front of `*cursor`. */
bool key_take_number(const char **cursor, uint64_t *number);

#endif
