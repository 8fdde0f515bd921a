/* Finds the file behind an object. */
#ifndef TOOLS_SYMBOLS_SEARCH_H
#define TOOLS_SYMBOLS_SEARCH_H

#include "tools/lbrlab/symbols/store.h"

/* By build id if the recording has one, else by name or size. */
bool file_matches_object(const struct elf_file *file, const struct object_file *object);

/* Sets the object's files and symbols, and adds to the store's `doubts` or `missing`. */
void object_seek(struct object_file *object);

/* Adds the fullest list of symbols that the object's files have. */
void object_read_symbols(const struct object_file *object, struct symbol_table *table);

#endif
