/* One self-contained HTML page. It has no script and fetches nothing, and its own policy forbids both. */
#ifndef TOOLS_HTML_PAGE_H
#define TOOLS_HTML_PAGE_H

#include <stdio.h>

#include "lib/text.h"

/* Markup being built in memory. It must not move while it is open. */
struct markup {
    FILE *stream;
    char *bytes;
    size_t size;
};

void markup_open(struct markup *markup);
/* Leaves `bytes`, for the caller to free. */
void markup_close(struct markup *markup);

/*
 * The format is markup; every %s is text, and is escaped for an element or a quoted attribute. So there is no way to
 * let a name in as markup. Also knows %d, %u, %lu, %zu, %lx, %.Nf and %%.
 */
void html(struct markup *markup, const char *format, ...) PRINTF_LIKE(2, 3);
/* With a comma between thousands. */
void html_count(struct markup *markup, uint64_t count);
/* A sink that writes each line as text, for a <pre>. */
struct line_sink html_lines(struct markup *markup);

/* Opens the markup and writes all that comes before the content. */
void page_begin(struct markup *page, const char *kind, const char *subject);
/* Ends and frees the page, and puts it in place whole or leaves the old file. False after saying why. */
bool page_save(struct markup *page, const char *path);
/* False, after saying so, if `path` is "-" or saving to it would destroy the file `input`. */
bool page_spares(const char *path, const char *input);

#endif
