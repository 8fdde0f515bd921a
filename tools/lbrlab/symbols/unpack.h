/* The compression that distributions use for modules and for debug information. */
#ifndef TOOLS_SYMBOLS_UNPACK_H
#define TOOLS_SYMBOLS_UNPACK_H

#include "lib/text.h"

/* Whether it starts like gzip, xz or zstd. */
bool is_packed(const void *bytes, size_t size);

/* The most that so many bytes may unpack to. Real files stay below a tenth of it. */
size_t unpacked_limit(size_t packed_size);

/* For the caller to free. NULL if it is not packed, is damaged, or passes the limit. */
void *unpack(const void *bytes, size_t size, size_t *unpacked_size);

#endif
