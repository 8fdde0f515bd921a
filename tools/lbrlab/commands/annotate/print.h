/* Listings for people and for programs. */
#ifndef COMMANDS_ANNOTATE_PRINT_H
#define COMMANDS_ANNOTATE_PRINT_H

#include "tools/lbrlab/profile/listing.h"

struct listing_format {
    bool columns;
    bool has_blocks;
};

void print_listing_legend(const struct flow *flow, const struct listing_format *format);
void print_listing(const struct flow *flow, const struct listing *listing, const struct listing_format *format);

/* An object, after the text that leads up to it. */
void print_listing_json(const char *before, const struct flow *flow, const struct listing *listing);

#endif
