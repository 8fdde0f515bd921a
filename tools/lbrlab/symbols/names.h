/* Demangled names: making one fit a column, and telling whether it is the one that a user typed. */
#ifndef TOOLS_SYMBOLS_NAMES_H
#define TOOLS_SYMBOLS_NAMES_H

#include "lib/text.h"

enum { SHORT_NAME_WIDTH = 56 };

/*
 * At most SHORT_NAME_WIDTH columns, interned and safe to print. A name that is too wide loses its return type, then its
 * arguments from the innermost outwards, and at last its middle. Each gap shows as "...".
 */
const char *short_name(const char *name);

/*
 * Whether `typed` names the function that is shown so. It must have the namespaces and classes, but may leave out what
 * the compiler adds to them: types, template arguments, tags, a Rust method's trait, and the suffix of a clone.
 */
bool shown_name_matches(const char *shown, const char *typed);

#endif
