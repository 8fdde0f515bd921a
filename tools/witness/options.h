/* lbrlab-witness's arguments. */
#ifndef TOOLS_WITNESS_OPTIONS_H
#define TOOLS_WITNESS_OPTIONS_H

#include "lib/options/key.h"
#include "tools/witness/cases.h"

struct witness_options {
    struct selection selection;
    bool strict;
};

extern const struct key witness_keys[];
extern const char witness_usage[];

/* On failure, `error` says why. */
bool witness_options_parse(struct witness_options *options, char *const *arguments, struct text *error);

#endif
