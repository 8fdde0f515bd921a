/* Writes HTML and XML in which text stays text. */
#ifndef TOOLS_COMMON_MARKUP_H
#define TOOLS_COMMON_MARKUP_H

#include <stdio.h>

#include "lib/text.h"

/*
 * The format is markup; every %s is text, and is escaped for an element or a quoted attribute. So there is no way to
 * let a name in as markup. Also knows %d, %u, %lu, %zu, %lx, %.Nf and %%.
 */
void markup(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);

/* A sink that writes each line as text. */
struct line_sink markup_lines(FILE *stream);

#endif
