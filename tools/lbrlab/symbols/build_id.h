/* What tells one build of a file from another. */
#ifndef TOOLS_SYMBOLS_BUILD_ID_H
#define TOOLS_SYMBOLS_BUILD_ID_H

#include "lib/sample/sample.h"

/* As much as perf keeps of one, filled up with zeros. All zero stands for none. */
struct build_id {
    uint8_t bytes[20];
};

struct build_id build_id_from(const void *bytes, size_t size);
struct build_id build_id_of_bench(const struct sample_bench *bench);
bool build_id_is_set(const struct build_id *id);
bool build_id_equal(const struct build_id *left, const struct build_id *right);
/* Without the zeros that fill up an id of 8 or 16 bytes; empty if it is not set. */
const char *build_id_digits(const struct build_id *id);
/* "build id DIGITS" or "no build id". */
const char *build_id_phrase(const struct build_id *id);

#endif
