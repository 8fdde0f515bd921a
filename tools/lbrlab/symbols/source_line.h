/* A line of source, and the calls through which the compiler inlined it. All names here are untrusted. */
#ifndef TOOLS_SYMBOLS_SOURCE_LINE_H
#define TOOLS_SYMBOLS_SOURCE_LINE_H

#include "lib/text.h"

struct source_line {
    const char *file; /* NULL if not known */
    uint32_t number;
    const uint8_t *md5;                 /* of the file as it was compiled, or NULL */
    const struct inlined_call *inlined; /* NULL if the line is in the function that has the symbol */
};

/* There is one for each copy of an inlined function, so pointers can be compared. */
struct inlined_call {
    const char *function;
    struct source_line call; /* always known */
};

/* "main.c:12", safe to print; empty if it is not known. */
const char *source_line_alone(struct source_line line);
/* The same, but an inlined line also has its source_line_caller: "stl_vector.h:1124 in main.cpp:12". */
const char *source_line_name(struct source_line line);

/* Of an inlined line: the nearest line outside the libraries that it was inlined into, or else the outermost. */
struct source_line source_line_caller(struct source_line line);
/* The line itself, unless it is an inlined one of a library; then its caller. */
struct source_line source_line_own(struct source_line line);
/* The line in the function that has the symbol. */
struct source_line source_line_outermost(struct source_line line);

/* The same line, with the same source_line_caller, and so on outwards. */
bool source_line_equal(struct source_line left, struct source_line right);

#endif
