#ifndef TOOLS_HTML_CODE_H
#define TOOLS_HTML_CODE_H

#include "tools/lbrlab/html/page.h"
#include "tools/lbrlab/profile/listing.h"

/* One routine, with long stretches that never ran folded away. A branch's row has the id "rNUMBER-ADDRESS". */
void write_code(FILE *page, const struct flow *flow, const struct listing *listing, size_t number);

#endif
