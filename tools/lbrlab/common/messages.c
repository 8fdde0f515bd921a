#include "tools/lbrlab/common/messages.h"

#include <getopt.h>
#include <stdlib.h>
#include <wchar.h>
#include <wctype.h>

#include "tools/lbrlab/common/memory.h"

void print_safely(FILE *stream, const char *text)
{
    for (size_t left = text_length(text); left > 0;) {
        wchar_t character;
        size_t size = mbrtowc(&character, text, left, &(mbstate_t){0});

        if (size <= left && iswprint((wint_t)character)) {
            fwrite(text, 1, size, stream);
        } else {
            fprintf(stream, "\\x%02x", (unsigned char)*text);
            size = 1;
        }
        text += size;
        left -= size;
    }
}

char *safe_copy(const char *text)
{
    char *copy = NULL;
    size_t size;
    FILE *stream = must_have(open_memstream(&copy, &size));

    print_safely(stream, text);
    fclose(stream);
    return must_have(copy);
}

void print_error(const char *format, ...)
{
    va_list arguments;
    char *message;

    va_start(arguments, format);
    if (vasprintf(&message, format, arguments) < 0)
        message = NULL;
    va_end(arguments);

    fflush(stdout);
    fputs("lbrlab: ", stderr);
    print_safely(stderr, must_have(message));
    fputc('\n', stderr);
    free(message);
}

void print_bad_option(const char *command, int code, const char *word)
{
    const char letter[] = {'-', (char)optopt, '\0'};

    print_error("'%s' %s; see lbrlab %s --help", text_starts_with(word, "--") ? word : letter,
                code == ':' ? "needs a value" : "is not an option", command);
}
