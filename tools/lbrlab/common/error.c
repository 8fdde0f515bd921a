#include "tools/lbrlab/common/error.h"

#include <stdio.h>
#include <string.h>

bool error_add(struct error *error, const char *format, ...)
{
    const size_t length = strlen(error->message);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error->message + length, sizeof error->message - length, format, arguments);
    va_end(arguments);
    return false;
}
