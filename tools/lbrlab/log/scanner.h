/* Picks the lines that matter out of a console's bytes. */
#ifndef TOOLS_LOG_SCANNER_H
#define TOOLS_LOG_SCANNER_H

#include "lib/log/line.h"
#include "lib/verdict.h"

enum token_kind {
    TOKEN_VERSION,
    TOKEN_PLAN, /* or the name of a subtest */
    TOKEN_DATA,
    TOKEN_DATA_HEAD, /* the start of a data line that is not intact */
    TOKEN_DATA_TAIL, /* ... and the end of one */
    TOKEN_HOLD,
    TOKEN_COMMENT, /* any other line that starts with #: what the log says to people */
    TOKEN_CLOSING,
};

struct token {
    enum token_kind kind;
    uint32_t file_line;
    const char *text;     /* from the token to the end of its line */
    struct log_line data; /* of TOKEN_DATA */
    enum verdict verdict; /* of TOKEN_CLOSING */
};

enum escape_state {
    ESCAPE_NONE,
    ESCAPE_BEGUN,
    ESCAPE_CONTROL, /* ESC [ */
};

/* Zero it, and set `report` and `context`. */
struct scanner {
    void (*report)(void *context, const struct token *token);
    void *context;
    uint32_t line_feeds, returns;
    enum escape_state escape;
    bool after_backslash;
    uint32_t digits_left, code; /* of a \xNN or \uNNNN */
    size_t length;
    char text[4096];
};

void scanner_feed(struct scanner *scanner, const uint8_t *bytes, size_t size);
/* Takes a last line that has no end. */
void scanner_finish(struct scanner *scanner);

#endif
