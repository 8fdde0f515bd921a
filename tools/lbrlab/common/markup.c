#include "tools/lbrlab/common/markup.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lbrlab/common/safe_text.h"

static void put_text(FILE *stream, const char *text)
{
    char *safe = safe_copy(text);

    for (const char *next = safe; *next != '\0'; next++) {
        if (strchr("<>&\"'", *next) != NULL)
            fprintf(stream, "&#%d;", *next);
        else
            fputc(*next, stream);
    }
    free(safe);
}

/* Returns the conversion's last character. */
static const char *put_argument(FILE *stream, const char *conversion, va_list *arguments)
{
    switch (*conversion) {
    case 's':
        put_text(stream, va_arg(*arguments, const char *));
        return conversion;
    case 'd':
        fprintf(stream, "%d", va_arg(*arguments, int));
        return conversion;
    case 'u':
        fprintf(stream, "%u", va_arg(*arguments, unsigned));
        return conversion;
    case 'l':
    case 'z':
        fprintf(stream, conversion[1] == 'x' ? "%lx" : "%lu", va_arg(*arguments, unsigned long));
        return conversion + 1;
    case '.':
        fprintf(stream, "%.*f", conversion[1] - '0', va_arg(*arguments, double));
        return conversion + 2;
    case '%':
        fputc('%', stream);
        return conversion;
    default:
        abort();
    }
}

void markup(FILE *stream, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    for (const char *next = format; *next != '\0'; next++) {
        if (*next == '%')
            next = put_argument(stream, next + 1, &arguments);
        else
            fputc(*next, stream);
    }
    va_end(arguments);
}

static void put_line(void *stream, const char *line)
{
    markup(stream, "%s\n", line);
}

struct line_sink markup_lines(FILE *stream)
{
    return (struct line_sink){.put = put_line, .context = stream};
}
