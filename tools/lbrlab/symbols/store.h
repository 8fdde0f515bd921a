/* The files that a recording names, and the search for each on this machine. A file is looked for when first needed. */
#ifndef TOOLS_SYMBOLS_STORE_H
#define TOOLS_SYMBOLS_STORE_H

#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/symbols/table.h"

enum object_kind {
    OBJECT_PROGRAM, /* or library: mapped from an offset in its file */
    OBJECT_KERNEL,
    OBJECT_MODULE,
    OBJECT_BENCHMARK, /* recorded at its link-time addresses */
    /* These have no ELF file. */
    OBJECT_MEMORY,
    OBJECT_JIT,           /* memory whose functions are listed in the file that `path` names */
    OBJECT_KERNEL_SYMBOL, /* a BPF program or a trampoline: one function, whose name is `path` */
};

/* What Linux appends to the path of a file that has been deleted or replaced since it was mapped */
#define DELETED_SUFFIX " (deleted)"

struct object_file {
    const char *key; /* of the store's map */
    struct object_store *store;
    enum object_kind kind;
    const char *path;
    struct build_id build_id; /* that a file must have, if it is set */
    uint64_t memory_size;     /* of a benchmark, a module or a kernel symbol */
    uint64_t load_address;    /* of a module, or of the kernel's anchor */
    const char *anchor;       /* of the kernel: the symbol whose run-time address is its mapping's offset */
    /* For versions.h: every build id that the recording lists for the path, and the inode of the first mapping */
    struct build_id *listed_ids;
    size_t listed_count;
    uint64_t inode;
    bool has_several_inodes;
    bool mapped;
    bool searched;       /* its file has been looked for */
    bool loaded;         /* ... and its symbols read */
    bool was_named;      /* its file is one that the user named */
    bool awaits_fit;     /* its file was matched by name alone, and has yet to be tried against the records */
    const char *warning; /* a sentence, if a file was there but is or may be wrong; else NULL */
    struct elf_file *file, *debug_file; /* either may be NULL */
    struct symbol_table symbols;
    struct symbol_table variables;                /* read when first needed */
    bool sought_entry_points, names_entry_points; /* among the kernel's symbols, when first needed */
};

/* Zero it, and set `symfs` and `objects`. */
struct object_store {
    const char *symfs;                /* put before every recorded path; empty for none */
    const char *kallsyms_path;        /* or NULL */
    struct kallsyms *kallsyms;        /* read when first needed */
    const struct object_file *kernel; /* or NULL */
    struct elf_file **files;          /* those that the user named come first */
    size_t file_count, named_count;
    struct key_map objects;            /* a STRING_MAP of struct object_file */
    const struct object_file **loaded; /* in the order that they were needed */
    size_t loaded_count;
};

struct object_mapping {
    uint64_t start, size, offset;
    struct object_file *object;
    uint64_t inode; /* 0 if not known */
};

/* Adds a file that the user named. Comes before any object is used. */
bool object_store_add_file(struct object_store *store, const char *path, struct error *error);
/* Whether the named file of that path matches any mapped object. If not, `why` says so. */
bool object_store_uses_file(const struct object_store *store, const char *path, struct error *why);

/* Finds or adds the object. `id` may be unset. */
struct object_file *object_store_get(struct object_store *store, const char *path, const struct build_id *id);
/* The same for one of several objects that have the same path and no build id. `version` is not 0. */
struct object_file *object_store_get_version(struct object_store *store, const char *path, uint64_t version);
void object_store_clear(struct object_store *store);

/* `address` is a run-time one inside the mapping. Loads the object if need be. */
struct place object_locate(const struct object_mapping *mapping, uint64_t address);

/* The link-time address alone, if `file` is the program that was mapped. It may be NULL. */
uint64_t program_link_address(const struct elf_file *file, const struct object_mapping *mapping, uint64_t address);

#endif
