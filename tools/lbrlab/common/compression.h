/* Compressed input is not read, but it is named, since its bytes would otherwise pass for a damaged file. */
#ifndef TOOLS_COMMON_COMPRESSION_H
#define TOOLS_COMMON_COMPRESSION_H

#include "lib/text.h"

/* Whether a file that starts with these bytes is compressed. If so, `error` says how to unpack it. */
bool is_compressed(const void *start, size_t size, struct text *error);

#endif
