#include "tools/lbrlab/terminal/options.h"

#include <assert.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "tools/lbrlab/common/array.h"
#include "tools/lbrlab/terminal/messages.h"

enum {
    MAX_OPTIONS = 64,
    HELP_COLUMN = 22,
    HELP_WIDTH = 80,
    /* getopt_long returns a letter for a short option, and this plus its row for a long one. */
    FIRST_LONG_CODE = 256,
};

/* The rows of both tables. */
static struct command_option *rows;
static size_t row_count;

struct strings given_options;

bool option_is_given(const char *name)
{
    return strings_find(&given_options, name) < given_options.count;
}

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
    struct text form = LOCAL_TEXT(TEXT_LINE_SIZE);

    if (option->letter != '\0')
        text_add(&form, "-%c, ", option->letter);
    text_add(&form, "--%s%s", option->name, option->kind == OPTION_FLAG ? "" : " ");
    if (option->kind == OPTION_CHOICE)
        add_choices(&form, option->choices, "|", "|");
    else if (option->kind != OPTION_FLAG)
        text_add(&form, "%s", option->value_name);

    const int width = printf("  %s", form.data);

    print_wrapped(option->help, width + 2 <= HELP_COLUMN ? width : HELP_WIDTH);
}

static _Noreturn void show_help(const struct command_syntax *syntax)
{
    printf("%s\n", syntax->usage);
    for (size_t i = 0; i < row_count; i++)
        print_option_help(&rows[i]);
    printf("\n%s", syntax->epilogue);
    end_command(EXIT_SUCCESS);
}

static double read_number(const struct command_option *option, const char *value)
{
    char *end;
    const double number = option->kind == OPTION_REAL
                              ? strtod(value, &end)
                              : (double)strtol(value, &end, strncasecmp(value, "0x", 2) == 0 ? 16 : 10);

    if (end == value || *end != '\0' || !(number >= option->least && number <= option->most))
        die(EXIT_USAGE, "--%s takes a %s from %u to %u, not '%s'", option->name,
            option->kind == OPTION_REAL ? "number" : "whole number", option->least, option->most, value);
    return number;
}

uint32_t read_whole_number(const char *name, const char *value, uint32_t least, uint32_t most)
{
    const struct command_option option = {.name = name, .kind = OPTION_NUMBER, .least = least, .most = most};

    return (uint32_t)read_number(&option, value);
}

static uint32_t read_choice(const struct command_option *option, const char *value)
{
    struct text choices = LOCAL_TEXT(TEXT_LINE_SIZE);

    for (uint32_t i = 0; option->choices[i] != NULL; i++) {
        if (text_equal(option->choices[i], value))
            return i;
    }
    add_choices(&choices, option->choices, ", ", " or ");
    die(EXIT_USAGE, "--%s takes %s, not '%s'", option->name, choices.data, value);
}

static void take_option(const struct command_option *option, const char *value)
{
    if (option->only_once && option_is_given(option->name))
        die(EXIT_USAGE, "--%s can be given only once", option->name);
    strings_add(&given_options, option->name);
    switch (option->kind) {
    case OPTION_FLAG:
        *option->to.flag = true;
        break;
    case OPTION_TEXT:
    case OPTION_INPUT:
    case OPTION_OUTPUT:
        if (option->kind != OPTION_TEXT && value[0] == '\0')
            die(EXIT_USAGE, "--%s needs the name of a file", option->name);
        *option->to.text = value;
        break;
    case OPTION_NUMBER:
        *option->to.number = (uint32_t)read_number(option, value);
        break;
    case OPTION_REAL:
        *option->to.real = read_number(option, value);
        break;
    case OPTION_CHOICE:
        *option->to.number = read_choice(option, value);
        break;
    case OPTION_LIST:
        if (option->to.list->count == option->most)
            die(EXIT_USAGE, "--%s can be given at most %u times", option->name, option->most);
        strings_add(option->to.list, value);
        break;
    }
}

static void check_exclusions(const struct command_option *option)
{
    for (const char *const *other = option->excludes; other != NULL && *other != NULL; other++) {
        if (option_is_given(option->name) && option_is_given(*other))
            die(EXIT_USAGE, "--%s does not go with --%s", option->name, *other);
    }
}

static void check_output(const struct command_option *output, const struct strings *operands)
{
    struct strings inputs = {0};
    struct error error = {0};

    strings_add_all(&inputs, operands);
    for (size_t i = 0; i < row_count; i++) {
        if (rows[i].kind == OPTION_LIST)
            strings_add_all(&inputs, rows[i].to.list);
        else if (rows[i].kind == OPTION_INPUT && *rows[i].to.text != NULL)
            strings_add(&inputs, *rows[i].to.text);
    }
    if (!output_check(*output->to.text, output->output, &inputs, &error))
        die(EXIT_USAGE, "%s", error.message);
    strings_clear(&inputs);
}

/* The option for a code that getopt_long has just returned. Ends the command for its ':' and '?'. */
static const struct command_option *find_option(char **argv, int code)
{
    const char *word = argv[optind - 1];
    const char letter[] = {'-', (char)optopt, '\0'};

    for (size_t i = 0; i < row_count; i++) {
        if (code == FIRST_LONG_CODE + (int)i || code == rows[i].letter)
            return &rows[i];
    }
    die(EXIT_USAGE, "'%s' %s; see lbrlab %s --help", text_starts_with(word, "--") ? word : letter,
        code == ':' ? "needs a value" : "is not an option", argv[0]);
}

static void take_options(const struct command_syntax *syntax, int argc, char **argv)
{
    struct option long_options[MAX_OPTIONS + 2] = {{0}};
    struct text letters = LOCAL_TEXT(TEXT_LINE_SIZE);

    text_add(&letters, ":h"); /* the colon makes getopt_long leave the complaints to us */
    for (size_t i = 0; i < row_count; i++) {
        const int has_value = rows[i].kind == OPTION_FLAG ? no_argument : required_argument;

        long_options[i] = (struct option){.name = rows[i].name, .has_arg = has_value, .val = FIRST_LONG_CODE + (int)i};
        if (rows[i].letter != '\0')
            text_add(&letters, "%c%s", rows[i].letter, has_value ? ":" : "");
    }
    long_options[row_count] = (struct option){.name = "help", .val = 'h'};
    for (int code; (code = getopt_long(argc, argv, letters.data, long_options, NULL)) != -1;) {
        if (code == 'h')
            show_help(syntax);
        take_option(find_option(argv, code), optarg);
    }
}

static void add_rows(const struct command_option *table)
{
    for (; table != NULL && table->name != NULL; table++)
        APPEND(rows, row_count, *table);
    assert(row_count <= MAX_OPTIONS);
}

struct strings parse_command_line(const struct command_syntax *syntax, int argc, char **argv)
{
    add_rows(syntax->options);
    add_rows(syntax->shared_options);
    take_options(syntax, argc, argv);

    const struct strings operands = {.items = argv + optind, .count = (size_t)(argc - optind)};

    for (size_t i = 0; i < row_count; i++)
        check_exclusions(&rows[i]);
    for (size_t i = 0; i < row_count; i++) {
        if (rows[i].kind == OPTION_OUTPUT && *rows[i].to.text != NULL)
            check_output(&rows[i], &operands);
    }
    return operands;
}
