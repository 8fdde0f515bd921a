#include "tools/lbrlab/common/messages.h"

#include <stdlib.h>

#include "tools/lbrlab/common/memory.h"

void print_safely(FILE *stream, const char *text)
{
    char *safe = safe_copy(text);

    fputs(safe, stream);
    free(safe);
}

void print_error(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *message = format_string_list(format, arguments);
    va_end(arguments);
    fflush(stdout);
    fputs("lbrlab: ", stderr);
    print_safely(stderr, message);
    fputc('\n', stderr);
    free(message);
}

static void put_output_line(void *context, const char *line)
{
    (void)context;
    print_safely(stdout, line);
    putchar('\n');
}

static void put_error_line(void *context, const char *line)
{
    (void)context;
    print_error("%s", line);
}

const struct line_sink output_lines = {.put = put_output_line}, error_lines = {.put = put_error_line};
