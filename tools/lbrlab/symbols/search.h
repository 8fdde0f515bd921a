/* Finds the file behind an object, and reads its symbols. */
#ifndef TOOLS_SYMBOLS_SEARCH_H
#define TOOLS_SYMBOLS_SEARCH_H

#include "tools/lbrlab/symbols/store.h"

/* Without DELETED_SUFFIX; the same pointer if it has none. */
const char *path_before_deletion(const char *path);

/* By build id if the recording has one, else by name or size. */
bool file_matches_object(const struct elf_file *file, const struct object_file *object);

/* Sets the object's `file`, `warning` and `awaits_fit`, the first time. It is cheap, since the file is not yet read. */
void object_find_file(struct object_file *object);

/* Sets the object's `debug_file`, if its `file` needs one and there is one. */
void object_find_debug_file(struct object_file *object);
/* Where a distribution installs it. */
const char *debug_path_of_build_id(const char *root, const struct build_id *id);

/* Goes on to its debug file and its symbols, and adds it to the store's `loaded`. */
void object_load(struct object_file *object);

/* Whether a loaded object should have a file, but none was there. */
bool object_is_missing(const struct object_file *object);

/* Of some distinct recorded branches, how many a file's code cannot have made. */
struct code_fit {
    size_t tried, misfits;
};

bool is_good_fit(struct code_fit fit);

/* For an object that awaited it. False if the file is dropped, which ends the life of its symbols. */
bool object_take_fit(struct object_file *object, struct code_fit fit);

/* Leaves it without file, symbols or lines. */
void object_drop_file(struct object_file *object);

/* Adds the fullest list of symbols that the object's files have. */
void object_read_symbols(const struct object_file *object, struct symbol_table *table);

#endif
