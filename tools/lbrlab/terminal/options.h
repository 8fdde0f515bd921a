/*
 * The command line of a subcommand. A table has a row for each option, from which come the parsing, the complaints and
 * --help.
 */
#ifndef TOOLS_TERMINAL_OPTIONS_H
#define TOOLS_TERMINAL_OPTIONS_H

#include "tools/lbrlab/common/output.h"

enum option_kind {
    OPTION_FLAG,
    OPTION_TEXT,
    OPTION_INPUT,  /* the name of a file or a folder to read */
    OPTION_OUTPUT, /* the name of a file to write. The parse puts it, or its default, through output_check */
    OPTION_NUMBER, /* in decimal, or after 0x in hexadecimal */
    OPTION_REAL,
    OPTION_CHOICE, /* one of some words, of which it stores the index */
    OPTION_LIST,   /* every value of an option that can be repeated; they count as inputs. The caller clears the list */
};

struct command_option {
    const char *name; /* without its dashes; NULL ends a table */
    enum option_kind kind;
    const char *value_name, *help;
    /* What is there before the parse is the default. */
    union {
        bool *flag;
        const char **text;
        uint32_t *number;
        double *real;
        struct strings *list;
    } to;
    uint32_t least, most;       /* the range of a number; `most` is also how long a list may be */
    const char *const *choices; /* ends in NULL */
    const struct output_kind *output;

    /* Any row may add these. */
    char letter;                 /* of a short form */
    bool only_once;              /* otherwise a later value replaces an earlier one */
    const char *const *excludes; /* the names of options that cannot be given with it; ends in NULL */
};

/* The rows. Each ends in its help, which further designated fields may follow. */
#define OPTION_ROW(its_name, its_kind, value, ...)                                                                     \
    {                                                                                                                  \
        .name = (its_name), .kind = (its_kind), .value_name = (value), __VA_ARGS__                                     \
    }
#define FLAG_OPTION(name, place, ...) OPTION_ROW(name, OPTION_FLAG, NULL, .to.flag = (place), .help = __VA_ARGS__)
#define TEXT_OPTION(name, value, place, ...)                                                                           \
    OPTION_ROW(name, OPTION_TEXT, value, .to.text = (place), .help = __VA_ARGS__)
#define INPUT_OPTION(name, value, place, ...)                                                                          \
    OPTION_ROW(name, OPTION_INPUT, value, .to.text = (place), .help = __VA_ARGS__)
#define OUTPUT_OPTION(name, place, kind, ...)                                                                          \
    OPTION_ROW(name, OPTION_OUTPUT, "FILE", .to.text = (place), .output = (kind), .help = __VA_ARGS__)
#define NUMBER_OPTION(name, value, place, from, up_to, ...)                                                            \
    OPTION_ROW(name, OPTION_NUMBER, value, .to.number = (place), .least = (from), .most = (up_to), .help = __VA_ARGS__)
#define REAL_OPTION(name, value, place, from, up_to, ...)                                                              \
    OPTION_ROW(name, OPTION_REAL, value, .to.real = (place), .least = (from), .most = (up_to), .help = __VA_ARGS__)
#define CHOICE_OPTION(name, words, place, ...)                                                                         \
    OPTION_ROW(name, OPTION_CHOICE, NULL, .to.number = (place), .choices = (words), .help = __VA_ARGS__)
#define LIST_OPTION(name, value, place, longest, ...)                                                                  \
    OPTION_ROW(name, OPTION_LIST, value, .to.list = (place), .most = (longest), .help = __VA_ARGS__)

/* For `choices` and `excludes`. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct command_syntax {
    const char *usage; /* what --help says before the options */
    const struct command_option *options;
    const struct command_option *shared_options; /* a second table, or NULL */
    const char *epilogue;                        /* ... and after them */
};

/*
 * Returns the operands, which point into `argv`; argv[0] is the subcommand's name. After --help or a complaint, it ends
 * the command.
 */
struct strings parse_command_line(const struct command_syntax *syntax, int argc, char **argv);

/* Reads a value as an OPTION_NUMBER of that name would, and likewise ends the command if it is bad. */
uint32_t read_whole_number(const char *name, const char *value, uint32_t least, uint32_t most);

/* The names of the options that were given. Like getopt's state, there is one for the program. */
extern struct strings given_options;
bool option_is_given(const char *name);

#endif
