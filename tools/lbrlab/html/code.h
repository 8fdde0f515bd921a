/* The annotated code on a profile's page. It is made first, so that the tables above it know which rows to link to. */
#ifndef TOOLS_HTML_CODE_H
#define TOOLS_HTML_CODE_H

#include "tools/lbrlab/common/key_map.h"
#include "tools/lbrlab/html/page.h"
#include "tools/lbrlab/profile/listing.h"

/* No more routines are added past this. A browser takes some seconds for as much. */
enum { CODE_SECTION_BYTES = 16 << 20 };

struct code_section {
    struct fragment markup;
    struct key_map anchors;
};

struct code_request {
    const char *symbol; /* only this function, or NULL */
    size_t most_routines;
    struct listing_style style;
    bool has_blocks;
};

void code_section_make(struct code_section *section, const struct flow *flow, const struct code_request *request);
/* Whether the place is a branch that has a row. If so, that has the id "rNUMBER-ADDRESS". */
bool code_section_has_row(const struct code_section *section, const struct place *place, size_t *number);
void code_section_clear(struct code_section *section);

#endif
