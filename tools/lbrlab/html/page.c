#include "tools/lbrlab/html/page.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/lbrlab/common/memory.h"
#include "tools/lbrlab/common/messages.h"
#include "tools/lbrlab/common/output.h"

__asm__(".pushsection .rodata\n"
        ".globl page_style\n" /* with LTO, its users may be assembled apart */
        "page_style: .incbin \"tools/lbrlab/html/page.css\"\n"
        ".byte 0\n"
        ".popsection");
extern const char page_style[] __attribute__((visibility("hidden")));

void markup_open(struct markup *markup)
{
    markup->stream = must_have(open_memstream(&markup->bytes, &markup->size));
}

void markup_close(struct markup *markup)
{
    const bool failed = ferror(markup->stream);

    must_have(fclose(markup->stream) != 0 || failed ? NULL : markup->bytes);
    markup->stream = NULL;
}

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

void html(struct markup *markup, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    for (const char *next = format; *next != '\0'; next++) {
        if (*next == '%')
            next = put_argument(markup->stream, next + 1, &arguments);
        else
            fputc(*next, markup->stream);
    }
    va_end(arguments);
}

void html_count(struct markup *markup, uint64_t count)
{
    char digits[sizeof "18446744073709551615"];
    const int length = snprintf(digits, sizeof digits, "%lu", count);

    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            fputc(',', markup->stream);
        fputc(digits[i], markup->stream);
    }
}

static void put_line(void *markup, const char *line)
{
    html(markup, "%s\n", line);
}

struct line_sink html_lines(struct markup *markup)
{
    return (struct line_sink){put_line, markup};
}

void page_begin(struct markup *page, const char *kind, const char *subject)
{
    markup_open(page);
    html(page,
         "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
         "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
         "<title>%s: lbrlab %s</title>\n<style>\n",
         subject, kind);
    fputs(page_style, page->stream);
    html(page, "</style>\n</head>\n<body>\n<main>\n");
}

static bool write_page(FILE *file, const void *source)
{
    const struct markup *page = source;

    return fwrite(page->bytes, 1, page->size, file) == page->size && fflush(file) == 0;
}

static bool write_in_place(const char *path, struct file_contents contents)
{
    FILE *file = fopen(path, "w");

    return file != NULL && write_and_close(file, contents, false);
}

bool page_save(struct markup *page, const char *path)
{
    const struct file_contents contents = {write_page, page};
    struct stat status;

    html(page, "</main>\n<footer>lbrlab %s</footer>\n</body>\n</html>\n", LBRLAB_VERSION);
    markup_close(page);

    /* A pipe or a device is written to, since renaming would take its place. */
    const bool special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
    const bool saved = special ? write_in_place(path, contents) : replace_file(path, contents, false);

    if (!saved)
        print_error("cannot write %s: %s", path, strerror(errno));
    free(page->bytes);
    return saved;
}

bool page_spares(const char *path, const char *input)
{
    struct stat target, source;

    if (text_equal(path, "-")) {
        print_error("--html needs the name of a file, not -");
        return false;
    }
    if (stat(path, &target) == 0 && S_ISREG(target.st_mode) &&
        (text_equal(input, "-") ? fstat(STDIN_FILENO, &source) : stat(input, &source)) == 0 &&
        target.st_dev == source.st_dev && target.st_ino == source.st_ino)
        print_error("%s is an input; give --html another name", path);
    else if (!is_replaceable(path, (struct file_kind){.magic = "<!DOCTYPE html", .suffix = ".html"}))
        print_error("%s is not a page, and would be lost; --html takes the name of the page to write", path);
    else
        return true;
    return false;
}
