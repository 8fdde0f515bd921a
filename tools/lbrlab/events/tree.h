/* A folder of event files, laid out as perf's pmu-events or as Intel's perfmon, and what is wrong with it. */
#ifndef TOOLS_EVENTS_TREE_H
#define TOOLS_EVENTS_TREE_H

#include <jansson.h>

#include "lib/events/catalog.h"
#include "tools/lbrlab/common/error.h"
#include "tools/lbrlab/common/strings.h"

enum {
    MAX_EVENT_FILE_SIZE = 64 << 20,
    MAX_FOLDER_DEPTH = 3,
    /* Of a whole tree. Intel's, and Linux's for x86, each need less than a quarter of any. */
    MAX_TREE_BYTES = 256 << 20,
    MAX_TREE_VALUES = 2500000,
    MAX_TREE_OBJECTS = 300000,
    MAX_TREE_NAMES = 20000,
};

enum tree_size {
    SIZE_BYTES,
    SIZE_VALUES,
    SIZE_OBJECTS,
    SIZE_NAMES,
    SIZE_KINDS,
};

enum architecture {
    ARCHITECTURE_X86,
    ARCHITECTURE_ARM,
    ARCHITECTURE_OTHER,
};

/* The PMU that an event's Unit names. */
enum unit {
    UNIT_EVERY_CORE,
    UNIT_CORE,
    UNIT_ATOM,
    UNIT_LOW_POWER,
    UNIT_OUTSIDE_THE_CORE,
};

/* Its strings belong to the tree. */
struct entry {
    const char *file;
    const char *unit_name;
    struct event event;
    enum unit unit;
    uint64_t code, umask;
    uint64_t extra_value; /* MSRValue */
    const char *too_wide; /* a field that Intel's register cannot hold, or NULL */
    bool may_share_code;  /* it says that it repeats another event, or has no code for a general counter */
    bool wants_pebs;
};

/* A CPU's folder, a file that the mapfile names, or all of the common files. */
struct entry_set {
    const char *name; /* its path within the tree */
    struct entry *entries;
    size_t count;
    bool is_for_intel;
    bool has_unit[UNIT_OUTSIDE_THE_CORE + 1];
};

struct map_row {
    unsigned line;
    const char *path;
    struct event_match *matches; /* the Intel CPUs that it names, without their table */
    size_t match_count;
    size_t set; /* SIZE_MAX if it has none */
};

enum severity {
    PROBLEM_FATAL,    /* no table can be made */
    PROBLEM_OMISSION, /* a table can, but something is left out */
    PROBLEM_HARMLESS,
    SEVERITY_COUNT,
};

struct event_tree {
    const char *root;
    enum architecture architecture;
    bool has_mapfile;
    bool is_lone_folder; /* sets[0] is all there is, and nothing says which CPU it is for */
    struct entry_set common;
    struct entry_set *sets;
    size_t set_count;
    struct map_row *rows;
    size_t row_count;
    size_t file_count;
    size_t sizes[SIZE_KINDS];
    bool is_too_large; /* then nothing more is read */
    json_t *standard;  /* the events of the common files, which an ArchStdEvent may name, by name in lower case */
    json_t *kept;      /* what the entries' strings point into */
    struct strings problems[SEVERITY_COUNT];
};

/*
 * Reads a whole tree, or the part of one that `path` names, or a lone folder or file. False if there is nothing to
 * read. Either way the tree must be freed.
 */
bool tree_read(struct event_tree *tree, const char *path, struct error *error);
void tree_free(struct event_tree *tree);

/* Adds the problems that lie between entries, or in what they are. */
void tree_check(struct event_tree *tree);

/* For the readers. */
#define tree_add_problem(tree, severity, ...) strings_add_format(&(tree)->problems[severity], __VA_ARGS__)
/* NULL, with a problem, unless it is a plain file of an allowed size.  */
FILE *tree_open(struct event_tree *tree, const char *path);
/* Adds to one of the tree's sizes. False past its limit; the first time, with a problem that blames `path`. */
bool tree_grow(struct event_tree *tree, enum tree_size kind, size_t amount, const char *path);
/* The same for all that the rest of a stream holds. It is left where it was. */
bool tree_admit_json(struct event_tree *tree, FILE *stream, const char *path);
void tree_read_mapfile(struct event_tree *tree, const char *path);
/* The path must last. */
void tree_read_events(struct event_tree *tree, struct entry_set *set, const char *path);

/* Both are interned. */
const char *in_lower_case(const char *name);
const char *join_path(const char *folder, const char *name);
/* Adds the names in a folder that do not start with a dot, in order. False, with errno, if it cannot be read. */
bool list_folder(struct strings *names, const char *folder);
bool holds_mapfile(const char *folder);

#endif
