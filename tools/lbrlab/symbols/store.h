/* The files that a recording names, and the search for each on this machine. A file is looked for when first needed. */
#ifndef TOOLS_SYMBOLS_STORE_H
#define TOOLS_SYMBOLS_STORE_H

#include "tools/lbrlab/symbols/lines.h"
#include "tools/lbrlab/symbols/table.h"

enum object_kind {
    OBJECT_PROGRAM, /* or library: mapped from an offset in its file */
    OBJECT_KERNEL,
    OBJECT_MODULE,
    OBJECT_BENCHMARK, /* recorded at its link-time addresses */
    OBJECT_MEMORY,    /* code that has no file */
};

struct object_file {
    struct object_store *store;
    enum object_kind kind;
    char *path;
    struct build_id own_id;   /* that its mapping gave; with the path, this tells objects apart */
    struct build_id build_id; /* that a file must have, if it is set */
    uint64_t memory_size;     /* of a benchmark */
    char *anchor;             /* of the kernel: the symbol whose run-time address is its mapping's offset */
    bool mapped, sought;
    const struct elf_file *file, *debug_file; /* either may be NULL */
    struct symbol_table symbols;
    struct symbol_table variables; /* read when first needed */
    struct line_index *lines;
};

/* Of some distinct recorded branches, how many a file's code cannot have made. */
struct code_fit {
    size_t tried, misfits;
};

/* Zero it, and set `test_fit`; `symfs` and `kallsyms` are optional, and must last. */
struct object_store {
    const char *symfs, *kallsyms;
    struct code_fit (*test_fit)(void *context, struct object_file *object);
    void *context;
    struct elf_file **files; /* those that the user named come first */
    size_t file_count, named_count;
    void *tree;
    struct object_file **objects;
    size_t object_count;
    struct strings doubts;  /* a sentence for each file that was there, but is or may be wrong */
    struct strings missing; /* the paths of those that were not */
};

struct object_mapping {
    uint64_t start, size, offset;
    struct object_file *object;
};

/* Adds a file that the user named. Comes before any object is used. */
bool object_store_add_file(struct object_store *store, const char *path, struct text *error);
/* Whether that file stands for any mapped object. If not, `why` says so. */
bool object_store_uses_file(const struct object_store *store, size_t index, struct text *why);

/* Finds or adds the object. `id` may be unset. */
struct object_file *object_store_get(struct object_store *store, const char *path, const struct build_id *id);
void object_store_clear(struct object_store *store);

/* `address` is a run-time one inside the mapping. */
struct place object_locate(const struct object_mapping *mapping, uint64_t address);

#endif
