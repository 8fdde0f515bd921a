#include "lib/options/parse.h"

#include "lib/options/normalise.h"
#include "lib/options/settings.h"

struct parser {
    struct options options;
    enum options_origin origin;
    struct option_source source;
    bool name_passed; /* the place where the image's own name may stand */
    bool any_ours;
    bool any_value;
    uint32_t setting_count;
    bool unprintable;
    struct text complaint;
};

static void complain(struct parser *parser, const char *mistake)
{
    if (parser->complaint.length > 0)
        return;
    if (parser->origin == FROM_FILE)
        text_add(&parser->complaint, "lbrlab.cfg line %u: ", parser->source.lines_read);
    text_add(&parser->complaint, "%s", mistake);
}

static bool ends_with(const char *start, const char *end, const char *suffix)
{
    const size_t length = text_length(suffix);

    return (size_t)(end - start) >= length && text_starts_with(end - length, suffix);
}

/* Knows the name by its looks, for when a loader does not say which file it loaded, or a whole command was copied. */
static char *skip_image_name(char *line)
{
    char *end = line;
    bool quoted = false;
    bool has_extension = false;

    for (; *end != '\0' && (quoted || *end != ' '); end++) {
        if (*end == '=')
            return line;
        quoted ^= *end == '"';
        has_extension |= text_starts_with(end, ".efi");
    }

    const char *const last = end > line && end[-1] == '"' ? end - 1 : end;

    return has_extension || ends_with(line, last, "lbrlab") ? end : line;
}

static bool next_word_is_key(const char *rest)
{
    while (*rest == ' ' || *rest == '"')
        rest++;
    while (*rest != '\0' && *rest != ' ' && *rest != '=')
        rest++;
    while (*rest == ' ')
        rest++;
    return *rest == '=';
}

/* No value holds a space or a quote. So quotes go, and spaces stay only where they part one setting from the next. */
static void close_gaps(char *line)
{
    size_t length = 0;

    for (const char *next = line; *next != '\0'; next++) {
        const char previous = (char)(length > 0 ? line[length - 1] : ' ');
        const bool value_follows = (previous == '=' || previous == ',') && !next_word_is_key(next);

        if (*next == '"' || (*next == ' ' && (previous == ' ' || value_follows)))
            continue;
        if ((*next == '=' || *next == ',') && length > 0 && previous == ' ')
            length--;
        line[length++] = *next;
    }
    line[length] = '\0';
}

/* Cuts the first setting off `*rest`. */
static struct setting take_setting(char **rest)
{
    struct setting setting = {.name = *rest};
    char *next = *rest;

    for (; *next != '\0' && *next != ' '; next++) {
        if (*next == '=' && setting.value == NULL) {
            *next = '\0';
            setting.value = next + 1;
        }
    }
    *rest = *next == '\0' ? next : next + 1;
    *next = '\0';
    return setting;
}

static void parse_line(struct parser *parser, struct option_line *line)
{
    char buffer[OPTIONS_MESSAGE_SIZE];
    char *rest = line->text;

    parser->unprintable |= line->unprintable;
    if (line->too_long) {
        text_set(buffer, sizeof buffer, "the line is longer than %d characters", OPTION_LINE_MAX);
        complain(parser, buffer);
    }
    if (line->quote_open)
        complain(parser, "a quote is not closed");
    if (!parser->name_passed && *rest != '\0') {
        rest = skip_image_name(rest);
        /* Load options that start with the image's name are certainly meant for it. */
        parser->any_ours |= rest != line->text;
        parser->name_passed = true;
    }
    close_gaps(rest);
    while (*rest != '\0') {
        const struct setting setting = take_setting(&rest);
        struct text mistake = text_over(buffer, sizeof buffer);

        parser->any_ours |= setting_looks_ours(setting);
        parser->any_value |= setting.value != NULL;
        parser->setting_count++;
        if (!setting_apply(&parser->options, setting, &mistake))
            complain(parser, mistake.data);
    }
}

static enum options_result ignore_foreign(const struct parser *parser, struct option_source source, char *message)
{
    struct option_line first = {0};

    if (parser->unprintable) {
        text_set(message, OPTIONS_MESSAGE_SIZE, "ignored the boot entry's data, which is not text");
        return OPTIONS_BINARY;
    }
    option_line_read(&source, &first);
    text_set(message, OPTIONS_MESSAGE_SIZE, "ignored load options that are not lbrlab's: %.100s", first.text);
    return parser->any_value || parser->setting_count > 1 ? OPTIONS_FOREIGN : OPTIONS_TAG;
}

enum options_result options_parse(struct options *options, enum options_origin origin, const void *bytes, size_t size,
                                  char message[OPTIONS_MESSAGE_SIZE])
{
    struct option_source whole = option_source_over(bytes, size, false);

    whole.is_load_options = origin != FROM_FILE;

    struct parser parser = {
        .options = *options,
        .origin = origin,
        .source = whole,
        .name_passed = origin == FROM_COMMAND_LINE,
        .complaint = text_over(message, OPTIONS_MESSAGE_SIZE),
    };

    if (size > OPTIONS_MAX_FILE_SIZE) {
        text_add(&parser.complaint, "%s is larger than %d bytes",
                 origin == FROM_FILE ? "lbrlab.cfg" : "the command line", OPTIONS_MAX_FILE_SIZE);
        return origin == FROM_BOOT_ENTRY ? OPTIONS_FOREIGN : OPTIONS_WRONG;
    }
    for (struct option_line line; option_line_read(&parser.source, &line);)
        parse_line(&parser, &line);
    if (parser.options.require[0] != '\0' && !text_equal(parser.options.require, options->require) &&
        (parser.options.command == COMMAND_LIST || runs_benchmarks(parser.options.command)))
        complain(&parser, "require= is for check and info: the other commands run no case");
    if (origin == FROM_BOOT_ENTRY && !parser.any_ours)
        return ignore_foreign(&parser, whole, message);
    *options = parser.options;
    return parser.complaint.length > 0 ? OPTIONS_WRONG : OPTIONS_OK;
}
