#include "tools/lbrlab/common/memory.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "lib/verdict.h"

void out_of_memory(void)
{
    fputs("lbrlab: out of memory\n", stderr);
    exit(verdict_exit_status(VERDICT_BROKEN));
}

void *must_have(void *allocation)
{
    if (allocation == NULL)
        out_of_memory();
    return allocation;
}

void *allocate(size_t count, size_t item_size)
{
    return must_have(calloc(count > 0 ? count : 1, item_size));
}

void *allocate_table(size_t size)
{
    const size_t alignment = size >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE;
    void *table = must_have(aligned_alloc(alignment, roundup(size, alignment)));

    if (alignment == HUGE_PAGE)
        madvise(table, size, MADV_HUGEPAGE);
    return table;
}

char *copy_string(const char *string)
{
    return must_have(strdup(string));
}

char *format_string_list(const char *format, va_list arguments)
{
    char *string;

    if (vasprintf(&string, format, arguments) < 0)
        out_of_memory();
    return string;
}

char *format_string(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *string = format_string_list(format, arguments);
    va_end(arguments);
    return string;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(left, right);
}

const char *intern(const char *string)
{
    static void *tree;
    const char *const *node = tfind(string, &tree, compare_strings);

    if (node == NULL)
        node = must_have(tsearch(copy_string(string), &tree, compare_strings));
    return *node;
}

const char *intern_format(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *string = format_string_list(format, arguments);
    const char *kept = intern(string);
    va_end(arguments);
    free(string);
    return kept;
}
