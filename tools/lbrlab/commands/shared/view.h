/* The command line that all views share. */
#ifndef COMMANDS_SHARED_VIEW_H
#define COMMANDS_SHARED_VIEW_H

#include "lib/text.h"

enum {
    VIEW_MAX_INPUTS = 2,
    VIEW_MAX_ELF_FILES = 64,
    VIEW_MAX_OWN_OPTIONS = 8,
};

struct view_options {
    const char *inputs[VIEW_MAX_INPUTS];
    size_t input_count;
    const char *elf_paths[VIEW_MAX_ELF_FILES];
    size_t elf_count;
    const char *symfs, *kallsyms;
    const char *bench; /* of a log: only this one */
    uint32_t run;      /* of a log; 0 for the last that sampled */
    const char *symbol;
    const char *html;
    size_t top; /* the most rows or functions to show: SIZE_MAX for --top 0, and 0 if it was not given */
    bool json, raw;
    bool colour; /* --color=always, or standard output is a terminal and NO_COLOR is not set */
};

/* Options that only some views take. */
enum view_feature {
    VIEW_SYMBOL = 1 << 0,
    VIEW_HTML = 1 << 1,
    VIEW_TOP = 1 << 2,
    VIEW_TWO_INPUTS = 1 << 3, /* one or two */
};

/* A long option of one view. Either `flag` or `value` is set. */
struct view_option {
    const char *name;
    bool *flag;
    const char **value;
};

struct view_syntax {
    const char *usage; /* down to the view's own options and features, described from column 19; the rest is added */
    unsigned features; /* enum view_feature */
    struct view_option own[VIEW_MAX_OWN_OPTIONS];
};

/* argv[0] is the view's name. False means that the command is over, after --help or an error, with `*status`. */
bool view_parse(struct view_options *options, const struct view_syntax *syntax, int argc, char **argv, int *status);

#endif
