/* One self-contained HTML page. It has no script and fetches nothing, and its own policy forbids both. */
#ifndef TOOLS_HTML_PAGE_H
#define TOOLS_HTML_PAGE_H

#include "tools/lbrlab/common/markup.h"
#include "tools/lbrlab/common/output.h"

extern const struct output_kind page_kind;

/* Markup that is being written to memory. It must not move while `stream` is open. */
struct fragment {
    FILE *stream;
    char *bytes;
    size_t size;
};

void fragment_open(struct fragment *fragment);
/* Leaves `bytes`, for the caller to free. */
void fragment_close(struct fragment *fragment);

/* Opens the fragment and writes all that comes before the content. */
void page_begin(struct fragment *page, const char *kind, const char *subject);

/* Ends the page, saves it unless `path` is NULL, and frees it. */
bool page_end(struct fragment *page, const char *path, struct error *error);

/* With a comma between thousands. */
void write_count(FILE *page, uint64_t count);

#endif
