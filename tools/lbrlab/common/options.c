#include "tools/lbrlab/common/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/common/messages.h"

enum {
    HELP_COLUMN = 22,
    HELP_WIDTH = 80,
    /* getopt_long returns a letter for a short option, and this plus its row for a long one. */
    FIRST_LONG_CODE = 256,
};

/* The rows of both tables. */
struct option_rows {
    struct command_option *items;
    size_t count;
};

/* As in "a|b|c" or "a, b or c". */
static void add_choices(struct text *text, const char *const *choices, const char *between, const char *before_last)
{
    for (size_t i = 0; choices[i] != NULL; i++)
        text_add(text, "%s%s", i == 0 ? "" : choices[i + 1] != NULL ? between : before_last, choices[i]);
}

/* Goes on from `column`, and breaks lines between words. */
static void print_wrapped(const char *words, int column)
{
    while (*words != '\0') {
        const int length = (int)strcspn(words, " ");

        if (column + length >= HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column += printf("%*s%.*s", column < HELP_COLUMN ? HELP_COLUMN - column : 1, "", length, words);
        words += length + (words[length] == ' ');
    }
    putchar('\n');
}

static void print_option_help(const struct command_option *option)
{
    char buffer[TEXT_LINE_SIZE];
    struct text form = text_over(buffer, sizeof buffer);

    if (option->letter != '\0')
        text_add(&form, "-%c, ", option->letter);
    text_add(&form, "--%s%s", option->name, option->kind == OPTION_FLAG ? "" : " ");
    if (option->kind == OPTION_CHOICE)
        add_choices(&form, option->choices, "|", "|");
    else if (option->kind != OPTION_FLAG)
        text_add(&form, "%s", option->value_name);

    const int width = printf("  %s", buffer);

    print_wrapped(option->help, width + 2 <= HELP_COLUMN ? width : HELP_WIDTH);
}

static void print_help(const struct command_syntax *syntax, const struct option_rows *rows)
{
    printf("%s\n", syntax->usage);
    for (size_t i = 0; i < rows->count; i++)
        print_option_help(&rows->items[i]);
    printf("\n%s", syntax->epilogue);
}

static bool take_number(const struct command_option *option, const char *value)
{
    char *end;
    const double number = option->kind == OPTION_REAL
                              ? strtod(value, &end)
                              : (double)strtol(value, &end, strncasecmp(value, "0x", 2) == 0 ? 16 : 10);

    if (end == value || *end != '\0' || !(number >= option->least && number <= option->most)) {
        print_error("--%s takes a %s from %u to %u, not '%s'", option->name,
                    option->kind == OPTION_REAL ? "number" : "whole number", option->least, option->most, value);
        return false;
    }
    if (option->kind == OPTION_REAL)
        *option->to.real = number;
    else
        *option->to.number = (uint32_t)number;
    return true;
}

static bool take_choice(const struct command_option *option, const char *value)
{
    char buffer[TEXT_LINE_SIZE];
    struct text choices = text_over(buffer, sizeof buffer);

    for (unsigned i = 0; option->choices[i] != NULL; i++) {
        if (text_equal(option->choices[i], value)) {
            *option->to.number = i;
            return true;
        }
    }
    add_choices(&choices, option->choices, ", ", " or ");
    print_error("--%s takes %s, not '%s'", option->name, buffer, value);
    return false;
}

static bool take_path(const struct command_option *option, const char *value)
{
    *option->to.text = value;
    if (value[0] == '\0')
        print_error("--%s needs the name of a file", option->name);
    return value[0] != '\0';
}

static bool take_list_item(const struct command_option *option, const char *value)
{
    strings_add(option->to.list, value);
    if (option->to.list->count > option->most)
        print_error("--%s can be given at most %u times", option->name, option->most);
    return option->to.list->count <= option->most;
}

static bool take_option(struct command_line *line, const struct command_option *option, const char *value)
{
    if (!command_line_has(line, option->name)) {
        strings_add(&line->given, option->name);
    } else if (option->only_once) {
        print_error("--%s can be given only once", option->name);
        return false;
    }
    switch (option->kind) {
    case OPTION_FLAG:
        *option->to.flag = true;
        return true;
    case OPTION_TEXT:
        *option->to.text = value;
        return true;
    case OPTION_INPUT:
    case OPTION_OUTPUT:
        return take_path(option, value);
    case OPTION_CHOICE:
        return take_choice(option, value);
    case OPTION_LIST:
        return take_list_item(option, value);
    default:
        return take_number(option, value);
    }
}

static bool check_exclusions(const struct command_line *line, const struct option_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        const struct command_option *option = &rows->items[i];

        for (const char *const *other = option->excludes; other != NULL && *other != NULL; other++) {
            if (command_line_has(line, option->name) && command_line_has(line, *other)) {
                print_error("--%s does not go with --%s", option->name, *other);
                return false;
            }
        }
    }
    return true;
}

static bool check_outputs(const struct command_line *line, const struct option_rows *rows)
{
    struct strings inputs = {0};
    struct error error = {0};
    bool allowed = true;

    strings_add_all(&inputs, &line->operands);
    for (size_t i = 0; i < rows->count; i++) {
        const struct command_option *option = &rows->items[i];

        if (option->kind == OPTION_LIST)
            strings_add_all(&inputs, option->to.list);
        else if (option->kind == OPTION_INPUT && *option->to.text != NULL)
            strings_add(&inputs, *option->to.text);
    }
    for (size_t i = 0; i < rows->count && allowed; i++) {
        const struct command_option *option = &rows->items[i];

        if (option->kind == OPTION_OUTPUT && *option->to.text != NULL)
            allowed = output_check(*option->to.text, option->output, &inputs, &error);
    }
    if (!allowed)
        print_error("%s", error.message);
    strings_clear(&inputs);
    return allowed;
}

/* NULL for a code that stands for no option. */
static const struct command_option *find_option(const struct option_rows *rows, int code)
{
    for (size_t i = 0; i < rows->count; i++) {
        if (code == FIRST_LONG_CODE + (int)i || code == rows->items[i].letter)
            return &rows->items[i];
    }
    return NULL;
}

/* For the ':' or '?' that getopt_long has just returned. */
static void refuse_word(char **argv, int code)
{
    const char *word = argv[optind - 1];
    const char letter[] = {'-', (char)optopt, '\0'};

    print_error("'%s' %s; see lbrlab %s --help", text_starts_with(word, "--") ? word : letter,
                code == ':' ? "needs a value" : "is not an option", argv[0]);
}

/* Returns the long options for the caller to free, and appends the short ones to `letters`. */
static struct option *describe_for_getopt(const struct option_rows *rows, struct text *letters)
{
    struct option *described = allocate(rows->count + 2, sizeof *described);

    for (size_t i = 0; i < rows->count; i++) {
        const struct command_option *option = &rows->items[i];

        described[i] = (struct option){.name = option->name,
                                       .has_arg = option->kind == OPTION_FLAG ? no_argument : required_argument,
                                       .val = FIRST_LONG_CODE + (int)i};
        if (option->letter != '\0')
            text_add(letters, "%c%s", option->letter, option->kind == OPTION_FLAG ? "" : ":");
    }
    described[rows->count] = (struct option){.name = "help", .val = 'h'};
    text_add(letters, "h");
    return described;
}

static bool take_options(struct command_line *line, const struct command_syntax *syntax, const struct option_rows *rows,
                         int argc, char **argv)
{
    char buffer[TEXT_LINE_SIZE];
    struct text letters = text_over(buffer, sizeof buffer);
    bool goes_on = true;

    text_add(&letters, ":"); /* so that getopt_long leaves the complaints to us */

    struct option *long_options = describe_for_getopt(rows, &letters);

    for (int code; goes_on && (code = getopt_long(argc, argv, buffer, long_options, NULL)) != -1;) {
        const struct command_option *option = find_option(rows, code);

        goes_on = option != NULL && take_option(line, option, optarg);
        if (code == 'h') {
            print_help(syntax, rows);
            line->status = EXIT_SUCCESS;
        } else if (option == NULL) {
            refuse_word(argv, code);
        }
    }
    free(long_options);
    return goes_on;
}

static void add_rows(struct option_rows *rows, const struct command_option *table)
{
    for (; table != NULL && table->name != NULL; table++)
        APPEND(rows->items, rows->count, *table);
}

bool command_line_parse(struct command_line *line, const struct command_syntax *syntax, int argc, char **argv)
{
    struct option_rows rows = {0};

    *line = (struct command_line){.status = EXIT_USAGE};
    add_rows(&rows, syntax->options);
    add_rows(&rows, syntax->shared_options);

    bool goes_on = take_options(line, syntax, &rows, argc, argv);

    for (int i = optind; i < argc; i++)
        strings_add(&line->operands, argv[i]);
    goes_on = goes_on && check_exclusions(line, &rows) && check_outputs(line, &rows);
    free(rows.items);
    return goes_on;
}

bool command_line_has(const struct command_line *line, const char *option_name)
{
    return strings_find(&line->given, option_name) < line->given.count;
}

void command_line_clear(struct command_line *line)
{
    strings_clear(&line->given);
    strings_clear(&line->operands);
}
