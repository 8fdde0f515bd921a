/* A few distinct recorded branches from a mapped file, to try against a file's code: is there such a branch at FROM? */
#ifndef TOOLS_PROFILE_PROBES_H
#define TOOLS_PROFILE_PROBES_H

#include "tools/lbrlab/profile/source.h"
#include "tools/lbrlab/symbols/search.h"

enum { PROBES_PER_FILE = 32 };

struct probe_key {
    struct object_file *object;
    uint64_t inode;
};

struct probe_set {
    struct probe_key key;
    size_t count;
    struct probe {
        const struct object_mapping *mapping;
        uint64_t from, to;
    } probes[PROBES_PER_FILE];
};

/*
 * One pass. Returns a map of probe sets for the caller to clear: one for each object in `objects`, a map of pointers,
 * or with `by_inode` for each of its inodes, that a record lies in.
 */
struct key_map gather_probes(struct stack_source *source, const struct key_map *objects, bool by_inode);

/* Against the file of `candidate`. */
struct code_fit try_probes(const struct probe_set *set, struct object_file *candidate);

#endif
