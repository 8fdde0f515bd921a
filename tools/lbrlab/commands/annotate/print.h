/* Listings for people and for programs. */
#ifndef COMMANDS_ANNOTATE_PRINT_H
#define COMMANDS_ANNOTATE_PRINT_H

#include "tools/lbrlab/common/json.h"
#include "tools/lbrlab/profile/listing.h"

struct listing_format {
    bool columns;
    bool has_blocks;
};

void print_listing_legend(const struct flow *flow, const struct listing_format *format);
void print_listing(const struct flow *flow, const struct listing *listing, const struct listing_format *format);

json_t *listing_json(const struct flow *flow, const struct listing *listing);

#endif
